// Package zuul stands in for Zuul, which neither Debian nor conda-forge packages. It follows what Zuul 11.3 was
// seen to do: the command socket, the log lines, storing a file before loading it, starting from the stored file,
// reporting success for a tenant that has no pipelines, and a zuul-web that lags.
//
// A Scheduler runs where a real one would. A Cluster is what schedulers share, in the place of
// ZooKeeper, and also serves zuul-web's API. It runs in the test, which can so watch and steer it.
package zuul
