// Package image reads container images from registries, and keeps of each only what an analysis needs:
// its config, its scripts and links, and which of its other files mention the old path.
package image
