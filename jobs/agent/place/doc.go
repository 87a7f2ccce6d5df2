// Package place is the init container that gives files an owner, or makes them writable.
// It runs as the wanted user and copies them, so it needs no privilege.
package place
