// Package startrender is the init container that renders files when a pod starts. It runs in the image of the
// container that reads them, and with that container's mounts, so each base is the file that the container
// would have seen. It needs nothing from that image: no shell, no C library and no writable directory.
package startrender
