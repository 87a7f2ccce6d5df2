// Measure runs a command, and writes what it cost to file descriptor 3: the nanoseconds that passed,
// those of CPU, and the most KiB that were resident.
//
// It is a program of its own because Linux counts a parent's memory towards the peak of its child.
package main
