package podconfig

import "fmt"

// Spread gathers the findings of many namespaces, so that one which they share is told once.
// The zero value is ready to use.
type Spread struct {
	order Findings
	where map[Finding][]string
}

// Add adds all the findings of one namespace.
func (s *Spread) Add(namespace string, findings Findings) {
	if s.where == nil {
		s.where = map[Finding][]string{}
	}
	for _, f := range findings.Distinct() {
		if s.where[f] == nil {
			s.order.Add(f)
		}
		s.where[f] = append(s.where[f], namespace)
	}
}

// Findings returns each finding once, with the first namespace that has it and a count of the others.
func (s *Spread) Findings() Findings {
	var findings Findings
	for _, f := range s.order {
		namespaces := s.where[f]
		where := namespaces[0]
		if len(namespaces) > 1 {
			where += fmt.Sprintf(" and %d more", len(namespaces)-1)
		}
		f.Message += " (for namespace " + where + ")"
		findings.Add(f)
	}
	return findings
}
