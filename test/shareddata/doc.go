// Package shareddata finds the checkout, and the third-party inputs that lie beside it.
package shareddata
