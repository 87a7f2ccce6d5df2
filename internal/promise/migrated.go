package promise

import "slices"

// The programs in the containers that a migration adds to a pipeline.
const (
	// WriteCommand comes first, and writes the dependencies to the old path.
	WriteCommand = "/inlay/write-dependencies"
	// RenameCommand comes last, and gives the output names that no other Promise uses.
	RenameCommand = "/inlay/rename-dependencies"
	// DiscardCommand comes last instead, where another pipeline schedules the dependencies.
	DiscardCommand = "/inlay/discard-dependencies"
	// firstReleaseWriteCommand is WriteCommand in the Promises that Inlay's first release migrated.
	firstReleaseWriteCommand = "/inlay-emit-dependencies"
)

func (c *Container) runs(programs ...string) bool {
	return len(c.Command) > 0 && slices.Contains(programs, c.Command[0])
}

// WritesDependencies reports whether this is the container that a migration puts first.
func (c *Container) WritesDependencies() bool { return c.runs(WriteCommand, firstReleaseWriteCommand) }

// IsMigration reports whether a migration added the container.
func (c *Container) IsMigration() bool {
	return c.WritesDependencies() || c.runs(RenameCommand, DiscardCommand)
}

// WritesDependencies reports whether a migration has put its first container in the pipeline.
func (p *Pipeline) WritesDependencies() bool {
	return slices.ContainsFunc(p.Spec.Containers, func(c Container) bool { return c.WritesDependencies() })
}

// RenamesDependencies reports whether a migration has chosen the pipeline to schedule the dependencies.
func (p *Pipeline) RenamesDependencies() bool {
	return slices.ContainsFunc(p.Spec.Containers, func(c Container) bool { return c.runs(RenameCommand) })
}

// leavesSharedName reports whether a migration's container writes the old path, and none moves the file from there.
func (p *Pipeline) leavesSharedName() bool {
	leaves := false
	for _, c := range p.Spec.Containers {
		if c.IsMigration() {
			leaves = c.WritesDependencies()
		}
	}
	return leaves
}
