package rollout

import (
	"fmt"
	"slices"
	"time"
)

// Check is one run of a file's check command. Workloads with the same image and files share it.
type Check struct {
	// Namespace and Name are those of the pod that runs it.
	Namespace, Name string
	// Path is the file that it checks.
	Path string
	// Causes are the configs whose change it checks.
	Causes []Cause
	// Started is zero until its pod exists.
	Started time.Time
	// ExitCode is nil until the command has ended.
	ExitCode *int32
	// Detail says why the command has not run, if the kubelet does.
	Detail string
	// Denied is the cluster's refusal of its pod, or empty.
	Denied string
}

func (c *Check) passed() bool { return c.ExitCode != nil && *c.ExitCode == 0 }

func (c *Check) concerns(config *Config) bool {
	return slices.ContainsFunc(c.Causes, func(cause Cause) bool { return cause.Config == config })
}

// checkFailure describes a check's failure, or is empty. It never quotes the output, which may hold a secret.
func (p *planner) checkFailure(check *Check, c *Config) string {
	logs := fmt.Sprintf("kubectl logs -n %s %s", check.Namespace, check.Name)
	switch {
	case check.passed() || check.Started.IsZero() || !p.quiet(c):
		return ""
	case check.ExitCode != nil && check.Detail == "":
		return fmt.Sprintf("the check of %s ended with exit code %d; see `%s`", check.Path, *check.ExitCode, logs)
	case check.ExitCode == nil && !p.reached(check.Started.Add(c.Policy.Timeout)):
		return ""
	case check.Detail != "":
		return fmt.Sprintf("the check of %s could not run in pod %s: %s", check.Path, check.Name, check.Detail)
	}
	return fmt.Sprintf("the check of %s did not end within %v; see `%s`", check.Path, c.Policy.Timeout, logs)
}

// decidesNothing reports whether a check cannot start for a workload that has no working pod either,
// as when its image has gone.
func (p *planner) decidesNothing(check *Check, w *Workload) bool {
	cannotStart := check.Denied != "" ||
		check.ExitCode == nil && check.Detail != "" && p.reached(check.Started.Add(editPatience))
	return cannotStart && len(filter(w.Pods, (*Pod).unready)) == len(w.Pods)
}

// openChecks returns a config's checks that have not passed.
func (p *planner) openChecks(c *Config) []*Check {
	var open []*Check
	for _, s := range p.steps[c] {
		for _, check := range s.Workload.Checks {
			if check.concerns(c) && !check.passed() && !p.decidesNothing(check, s.Workload) &&
				!slices.Contains(open, check) {
				open = append(open, check)
			}
		}
	}
	return open
}
