// Command zuul-scheduler is the stand-in scheduler as a program. With an argument it sends
// that command to the one that is running; print-stored is its own, and prints the stored tenants.
// The environment takes the place of zuul.conf.
package main
