package controllers

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/inlay-k8s/inlay/test/kube"
)

// These tests are about what the trouble of one namespace does to a ClusterPodConfig's rollout.

// startTwoTenants returns a fleet whose first namespace has one workload of one pod, and so would go first.
// The other has three of two pods each. own is for the first namespace.
func startTwoTenants(t *testing.T, own string) (f *fleet, other space) {
	t.Parallel()
	f = newFleet(t, 2)
	other = f.spaces[1]
	f.whole.Put(strings.Replace(f.config("good"), "healthyFor: 1s,", "healthyFor: 1s, maxConcurrent: 3", 1))
	f.Put(own + f.deployments(1))
	for i := range 3 {
		other.Put(other.workload("Deployment", fmt.Sprint("app-", i), "replicas: 2"))
	}
	f.await("Ready Applied 7/0/0")
	return f, other
}

func TestNamespaceThatLosesAConfigDoesNotTryItsNewVersion(t *testing.T) {
	f, other := startTwoTenants(t, "")
	narrowed := strings.NewReplacer(
		"fleet: "+f.name, "kubernetes.io/metadata.name: "+other.Name,
		"healthyFor: 1s,", "healthyFor: 1s, maxConcurrent: 3",
	)
	f.whole.Put(narrowed.Replace(f.config("crash")))
	f.await("Stalled RolledBack")
	time.Sleep(2 * time.Second)
	other.expectStarted(1, "crash")
}

func TestWorkloadThatItsOwnSecretHarmedFailsNoOtherConfig(t *testing.T) {
	f, other := startTwoTenants(t, config(fromDB, ""))
	f.Put(kube.Secret("db", "password", "crash"))
	f.AwaitStatus("app", "Stalled Halted")

	f.whole.Put(f.config("better"))
	other.awaitPods(6, 6, "better")
	f.await("Stalled PodsUnhealthy", "in namespace "+f.Name)
	f.AwaitStatus("app", "Stalled Halted")
	f.Put(kube.Secret("db", "password", "two"))
	f.await("Ready Applied 7/0/0")
}

func TestPausedConfigHoldsOnlyItsOwnWorkloads(t *testing.T) {
	f, other := startTwoTenants(t, config("own", ""))
	f.Put(config("waits", "paused: true"))
	f.whole.Put(f.config("better"))
	f.await("Stalled PodsBehind 6/1/0", `it would also get a change of PodConfig "app", where the rollout is paused`)
	other.awaitPods(6, 6, "better")
	f.Holds(f.inlay(0, "", "rollout history clusterpodconfig/"+f.name), "Applied")

	f.inlay(0, "", "rollout resume app")
	f.await("Ready Applied 7/0/0")
}

// checkedFile is a config with a file of its own that has a check.
func checkedFile(content string) string {
	return kube.PodConfig("app", `selector: {}, rollout: {healthyFor: 1s}, conf: {own: {override: `+content+`}},
		files: {own: {path: /etc/own.txt, check: [app, --test]}}`)
}

func TestCheckOfANamespacesOwnFileHoldsOnlyItsWorkloads(t *testing.T) {
	f, other := startTwoTenants(t, checkedFile(fromDB))
	f.Put(kube.Secret("db", "password", "invalid"))
	f.AwaitStatus("app", "Stalled CheckFailed")

	f.whole.Put(f.config("better"))
	f.await("Stalled PodsBehind 6/1/0", "Deployment/app-00 in "+f.Name, "a check has failed")
	other.awaitPods(6, 6, "better")
	f.expectStarted(1, "")
}

func TestCheckThatCannotRunHoldsOnlyItsWorkloads(t *testing.T) {
	f, other := startTwoTenants(t, "")
	allow := f.Forbid("", "pods", "request.name.startsWith('inlay-check-')")
	f.whole.Put(strings.Replace(f.config("better"), "format: oslo", "format: oslo, check: [app, --test]", 1))
	f.await("Stalled PodsBehind 6/1/0", "Deployment/app-00 in "+f.Name, "the check of /etc/app.conf cannot run")
	other.awaitPods(6, 6, "better")
	f.expectStarted(1, "")

	allow()
	f.await("Ready Applied 7/0/0")
}

func TestWorkloadWithNoRoomForAnotherPodHoldsNoOtherBack(t *testing.T) {
	f, other := startTwoTenants(t, "")
	f.Put(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 1}}}`)
	f.kubectl("wait", "resourcequota/q", "--for", "jsonpath={.status.used.pods}=1", "--timeout", "2m")
	f.whole.Put(f.config("better"))
	f.await("Stalled PodsBehind 6/1/0", "Deployment/app-00 in "+f.Name, "exceeded quota")
	other.awaitPods(6, 6, "better")

	f.kubectl("delete", "resourcequota", "q")
	f.await("Ready Applied 7/0/0")
}

func TestFaultThatANamespaceHasAlreadyRefusesNoWrite(t *testing.T) {
	f, _ := startTwoTenants(t, "")
	withVariable := func(value string) string {
		return strings.Replace(f.config(value), " selector: {}", "env: [{name: A, valueFrom: "+fromDB+"}], selector: {}", 1)
	}
	f.whole.Put(withVariable("good"))
	f.await("Ready Applied 7/0/0")
	f.kubectl("delete", "secret", "db")
	f.await("Stalled MissingInput")
	f.Holds(f.whole.Put(withVariable("better")), `Secret "db"`)
}

func TestRolloutCanBePausedWhileItsConfigHasAFault(t *testing.T) {
	s := newSpace(t)
	s.start(config(fromDB, ""), s.deployments(1), 1)
	s.Put(kube.Secret("db", "password", "cannot\rbe written"))
	s.AwaitStatus("app", "Stalled Refused")
	s.refuses(config(fromDB, "maxConcurrent: 2"), "conf.app.default.driver")
	s.inlay(0, "", "rollout pause app")
}
