// Package standin stands in for a scheduler and for as many kubelets as a test needs. No container runs.
// What becomes of a pod depends on the words in the Secrets that it mounts, and in its image's name:
//
//	crash    it crash-loops
//	hang     it runs, but is never ready
//	invalid  a pod that runs once, such as a check, ends with exit code 1
//
// The image "needs-WORD" crash-loops unless a file holds WORD. Any other pod is ready at once.
package standin
