package schedcheck

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A report has the fields of the output of `schedcheck --json` that this package uses.
type report struct {
	Verdict, Release string
	Findings, Notes  []finding
	// Caveats are the limitations that make a run inconclusive, and Remarks are the others.
	Caveats, Remarks []string
	Results          []struct {
		Name, Outcome, Reason string
		Trace                 trace
	}
	Bounds struct {
		Changes         int
		PossibleChanges []string
		Delays          *int
	}
	Stats struct {
		States   int
		Complete bool
	}
}

type finding struct {
	Property, Plugin, Rule, Change, Summary, Detail, Note string
	Confirmed                                             *bool
	Confirmation                                          string
	Confirmable                                           bool
	Trace, Loop                                           trace
	Scenario                                              struct{ Name string }
}

type trace []struct {
	Step    string
	Effects []string
}

func (steps trace) String() string {
	var text strings.Builder
	for i, line := range steps {
		fmt.Fprintf(&text, "%4d  %s\n", i+1, line.Step)
		for _, effect := range line.Effects {
			fmt.Fprintf(&text, "          %s\n", effect)
		}
	}
	return text.String()
}

var punctuation = regexp.MustCompile(`[^\pL\pN-]+`)

// subtest returns a name for the finding that is the same in every run, and that needs no escaping
// in `go test -run`.
func (f finding) subtest() string {
	var parts []string
	for _, part := range []string{f.Property, f.Change, f.Rule} {
		if part = strings.Trim(punctuation.ReplaceAllString(part, "_"), "_"); part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ":")
}

func (f finding) text(scenario string) string {
	steps := f.Trace.String()
	if len(f.Loop) > 0 {
		steps += "      and then, for ever:\n" + f.Loop.String()
	}
	text := fmt.Sprintf("%s\n\n%s\n%sScenario: %s", f.Summary, steps, f.Detail, scenario)
	if f.Confirmed != nil {
		text += map[bool]string{true: "\nConfirmed: ", false: "\nNot confirmed: "}[*f.Confirmed] + f.Confirmation + "."
	}
	return text
}

// present reports each finding as a subtest, and fails the test if the check was inconclusive.
func (r report) present(t *testing.T, s *settings, folder string) {
	t.Helper()
	t.Logf("release %s, up to %d of %d changes, %d states", r.Release, r.Bounds.Changes, len(r.Bounds.PossibleChanges), r.Stats.States)
	if r.Bounds.Delays != nil {
		t.Logf("a run with several pending pods has at most %d delays; the flag --delays raises that", *r.Bounds.Delays)
	}
	for _, warning := range r.Remarks {
		t.Log(warning)
	}
	for _, note := range r.Notes {
		t.Logf("note: %s (%s): %s", note.subtest(), note.Note, note.Summary)
	}
	var seen []string
	for _, one := range r.Findings {
		seen = append(seen, one.subtest())
		if slices.Contains(s.known, one.subtest()) {
			t.Run(one.subtest(), func(t *testing.T) { t.Skip("known: " + one.Summary) })
			continue
		}
		// The parent fails too, so that a -run filter that skips the subtest cannot hide the
		// finding.
		t.Fail()
		text := one.text(s.keep(t, folder, one))
		if s.scheduler != nil && !one.Confirmable {
			text += "\nNot run on a real scheduler: it needs a race that cannot be forced there, or shows in no pod's binding."
		}
		t.Run(one.subtest(), func(t *testing.T) { t.Error(text) })
	}
	for _, name := range s.known {
		if !slices.Contains(seen, name) && r.Stats.Complete {
			t.Errorf("%s is listed as known, but was not found", name)
		}
	}
	for _, limitation := range r.Caveats {
		t.Errorf("inconclusive: %s", limitation)
	}
}
