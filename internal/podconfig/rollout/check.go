package rollout

import (
	"fmt"
	"slices"
	"time"

	"github.com/inlay-k8s/inlay/internal/podconfig"
)

// Check is one run of a file's check command. Workloads with the same image and files share it.
type Check struct {
	// Namespace and Name are those of the pod that runs it.
	Namespace, Name string
	// Path is the file that it checks.
	Path string
	// Causes are the configs whose change it checks.
	Causes []Cause
	// Layers are the configs that have a part in the file.
	Layers []podconfig.Key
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

// decidesFor reports whether the check can stop a config's whole rollout.
// A namespace's own files decide nothing for a ClusterPodConfig.
func (c *Check) decidesFor(config *Config) bool {
	if config.Key.ClusterWide() && !slices.Contains(c.Layers, config.Key) {
		return false
	}
	return slices.ContainsFunc(c.Causes, func(cause Cause) bool { return cause.Config == config })
}

// checkFailure describes a check's failure, or is empty. It never quotes the output, which may hold a secret.
func (p *planner) checkFailure(check *Check, timeout time.Duration) string {
	logs := fmt.Sprintf("kubectl logs -n %s %s", check.Namespace, check.Name)
	switch {
	case check.passed() || check.Started.IsZero():
		return ""
	case check.ExitCode != nil && check.Detail == "":
		return fmt.Sprintf("the check of %s ended with exit code %d; see `%s`", check.Path, *check.ExitCode, logs)
	case check.ExitCode == nil && !p.reached(check.Started.Add(timeout)):
		return ""
	case check.Detail != "":
		return fmt.Sprintf("the check of %s could not run in pod %s: %s", check.Path, check.Name, check.Detail)
	}
	return fmt.Sprintf("the check of %s did not end within %v; see `%s`", check.Path, timeout, logs)
}

// awaitChecks says how a workload that is due stands with its own checks. The reason is empty if they let it roll.
// A check that cannot run, or whose failure stops no whole rollout, holds just this workload.
func (p *planner) awaitChecks(w *Workload) (status Status, reason string) {
	for _, check := range w.Checks {
		failure := p.checkFailure(check, longestWaits(w.Configs).timeout)
		switch {
		case check.passed() || p.decidesNothing(check, w):
		case check.Denied != "":
			return Held, fmt.Sprintf("the check of %s cannot run: %s", check.Path, check.Denied)
		case failure != "" && !slices.ContainsFunc(w.Configs, check.decidesFor):
			return Held, failure
		default:
			reason = checkingReason
		}
	}
	return Waiting, reason
}

// decidesNothing reports whether a check cannot start for a workload that has no working pod either,
// as when its image has gone.
func (p *planner) decidesNothing(check *Check, w *Workload) bool {
	cannotStart := check.Denied != "" ||
		check.ExitCode == nil && check.Detail != "" && p.reached(check.Started.Add(editPatience))
	return cannotStart && len(filter(w.Pods, (*Pod).unready)) == len(w.Pods)
}

// openChecks returns the checks that a config's whole rollout waits for.
func (p *planner) openChecks(c *Config) []*Check {
	var open []*Check
	for _, s := range p.steps[c] {
		for _, check := range s.Workload.Checks {
			undecided := !check.passed() && check.Denied == "" && !p.decidesNothing(check, s.Workload)
			if undecided && check.decidesFor(c) && !slices.Contains(open, check) {
				open = append(open, check)
			}
		}
	}
	return open
}
