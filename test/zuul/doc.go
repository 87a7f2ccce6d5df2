// Package zuul stands in for Zuul, which cannot be installed for tests. It follows what Zuul 11.3
// was seen to do: the command socket, the log lines, and storing a file before loading it.
//
// A Scheduler runs where a real one would. A Cluster is what schedulers share, in the place of
// ZooKeeper, and also serves zuul-web's API. It runs in the test, which can so watch and steer it.
package zuul
