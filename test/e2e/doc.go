// Package e2e tests the installed chart on a real node. Run it with make e2e or make e2e-dev:
// the tests must be inside the cluster's network, where they reach pods and Services directly.
//
// All tests share one cluster and one release, and run in two phases:
//
//  1. Tests that disturb the release or the cluster, such as TestFault* and TestInstall, run one at a time.
//  2. Every other test calls t.Parallel and keeps to a namespace of its own. These mostly wait for pods,
//     so the phase takes about as long as its slowest test. Split a long test into parallel subtests.
package e2e
