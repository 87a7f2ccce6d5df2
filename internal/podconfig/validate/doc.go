// Package validate tries the write of a config or a schema before it is admitted: it renders the files of the
// pods that the write concerns, and has the API server create those pods as dry runs.
package validate
