package leader

import (
	"os"

	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/manager"
)

// Elect returns mgr with an election for the Lease namespace/name. A runnable that is added to the result, and
// needs leader election, is started once for each term, with a context that ends with the term.
// mgr itself must have leader election switched off.
func Elect(mgr manager.Manager, namespace, name string) (manager.Manager, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	identity := resourcelock.ResourceLockConfig{Identity: host + "_" + string(uuid.NewUUID())}
	lock, err := resourcelock.NewFromKubeconfig(
		resourcelock.LeasesResourceLock, namespace, name, identity, mgr.GetConfig(), defaultTiming.renewDeadline)
	if err != nil {
		return nil, err
	}
	e := &election{name: name, lock: lock, timing: defaultTiming, log: mgr.GetLogger().WithName("leader")}
	return electingManager{Manager: mgr, election: e}, mgr.Add(e)
}

// electingManager decorates a manager's Add.
type electingManager struct {
	manager.Manager
	election *election
}

// Add must be called before the manager starts. As in controller-runtime, a runnable needs
// leader election unless it says otherwise.
func (m electingManager) Add(runnable manager.Runnable) error {
	if r, ok := runnable.(manager.LeaderElectionRunnable); ok && !r.NeedLeaderElection() {
		return m.Manager.Add(runnable)
	}
	m.election.runnables = append(m.election.runnables, runnable)
	return nil
}
