package main

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

func main() {
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	start := time.Now()
	err := cmd.Run()
	elapsed, state := time.Since(start), cmd.ProcessState
	if state == nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(127)
	}
	cpu := state.UserTime() + state.SystemTime()
	fmt.Fprintln(os.NewFile(3, "cost"), int64(elapsed), int64(cpu), state.SysUsage().(*syscall.Rusage).Maxrss)
	os.Exit(state.ExitCode())
}
