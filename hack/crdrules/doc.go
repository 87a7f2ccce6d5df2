// Command crdrules extracts the CRDs' validation rules, so that package crd can check them offline.
package main
