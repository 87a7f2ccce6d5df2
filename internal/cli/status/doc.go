// Package status does the work of `inlay status`. It compares pods afresh, so it also works while Inlay is down.
package status
