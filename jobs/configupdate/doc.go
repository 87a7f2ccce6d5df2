// Package configupdate is the config-update Job. A run generates the tenant file, delivers it to every scheduler,
// has one of them reconfigure, and then confirms that Zuul loaded the file or rolls back.
//
// A run may be killed at any point. The record says "pending" from before the run's first write until Zuul is seen
// to load a file, and a run that finds it pending reconfigures in full.
//
// The type run holds the order of the steps, and each step is a type of its own:
//
//	generator     fetches the repository and generates the file
//	inspector     finds out what Zuul runs, from zuul-web, or else from ZooKeeper and the pods' files and logs
//	planner       compares the file with that, and chooses the command and the file to go back to
//	removalGuard  refuses large removals that nobody approved
//	loader        delivers the file and sends the command
//	confirmer     waits for the outcome, in the scheduler's log and through a webVerifier
//	recordStore   keeps what one run leaves for the next
//	statusWriter  writes the status and an event
//
// They reach pods through schedulerSet, adopter and agentClient, and take turns with other runs through lease.
package configupdate
