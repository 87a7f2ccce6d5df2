package webhook

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/inlay-k8s/inlay/internal/text"
)

const (
	// maxWarningBytes leaves room for other admission plugins in the API server's 4,096 characters.
	// Past those it shortens every warning and drops the rest, with no notice.
	maxWarningBytes = 3500
	// maxOneWarning keeps one long warning from crowding out all others.
	maxOneWarning = 1024
)

// fitWarnings returns warnings that the API server passes on whole. If some are left out, the last says how many.
func fitWarnings(warnings []string) []string {
	var fitted []string
	size := 0
	for i, warning := range warnings {
		// The API server drops a warning that has a control character.
		warning = strings.Join(strings.FieldsFunc(warning, unicode.IsControl), " ")
		warning = text.Clip(warning, maxOneWarning)
		size += len(warning)
		if size > maxWarningBytes {
			return append(fitted,
				fmt.Sprintf("and %d more that did not fit; fix the warnings above to see them", len(warnings)-i))
		}
		fitted = append(fitted, warning)
	}
	return fitted
}
