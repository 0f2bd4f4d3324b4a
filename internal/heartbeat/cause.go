package heartbeat

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Link is a kind of thing that a heartbeat passes through.
type Link string

// The links, in the order that a heartbeat takes them.
const (
	JobLink              Link = "job"
	ExtractLink          Link = "extract"
	CaptureLink          Link = "capture"
	PumpLink             Link = "pump"
	DistributionPathLink Link = "distribution_path"
	PropagationLink      Link = "propagation"
	ReplicatLink         Link = "replicat"
	ApplyLink            Link = "apply"
	SubscriptionLink     Link = "subscription"
	// SlotLink follows the subscription, since a slot is idle whenever its subscription is down.
	SlotLink  Link = "slot"
	TableLink Link = "table"
)

var linkOrder = []Link{
	JobLink, ExtractLink, CaptureLink, PumpLink, DistributionPathLink, PropagationLink, ReplicatLink, ApplyLink, SubscriptionLink, SlotLink, TableLink,
}

func (l Link) noun() string {
	switch l {
	case ExtractLink:
		return "Extract"
	case ReplicatLink:
		return "Replicat"
	case JobLink:
		return "heartbeat job"
	case SlotLink:
		return "replication slot"
	case CaptureLink, ApplyLink:
		return string(l) + " process"
	default:
		return strings.ReplaceAll(string(l), "_", " ")
	}
}

var oracleCode = regexp.MustCompile(`\bORA-\d{5}\b`)

// OracleCodes picks the ORA codes out of a server's message, for a Cause.
func OracleCodes(message string) []string { return oracleCode.FindAllString(message, -1) }

// Cause is a link that is known not to deliver. It holds no text of a server's but names and codes,
// since a report or an error message can quote a row.
type Cause struct {
	Kind Link
	// Deployment is the endpoint's name. It is empty for a link inside a database.
	Name, Deployment string
	// Status is such as abended, stopped, disabled, failing or not_copied.
	Status string
	// ErrorCodes are such as OGG-01296 and ORA-01403, the first one reported first.
	ErrorCodes []string
	// Advice, if set, is a sentence on where to look or what to do.
	Advice string
}

// String is such as "Replicat RORD in deployment hub is abended, with OGG-01296".
func (c Cause) String() string {
	text := strings.TrimSpace(c.Kind.noun() + " " + c.Name)
	if c.Deployment != "" {
		text += " in deployment " + c.Deployment
	}
	text += " is " + strings.ReplaceAll(c.Status, "_", " ")
	if len(c.ErrorCodes) > 0 {
		text += ", with " + list(c.ErrorCodes)
	}
	return text
}

// Sentences gives the cause and its advice.
func (c Cause) Sentences() string {
	text := c.String()
	return strings.TrimSpace(fmt.Sprintf("%s%s. %s", strings.ToUpper(text[:1]), text[1:], c.Advice))
}

// Fault is a cause, and the paths that it holds up.
type Fault struct {
	Cause
	// On reports whether the link lies on a path. A path that has had no heartbeat has only
	// its Replicat or its Source set.
	On func(Beat) bool
	// Unmeasured says that the link delivers to this target, but carries none of these heartbeats.
	// The summary names it, and it changes no status.
	Unmeasured bool
}

// EveryPath is the On of a link that all paths share.
func EveryPath(Beat) bool { return true }

func (b Beat) heldUpBy(fault Fault) bool { return !fault.Unmeasured && fault.On(b) }

// faultsOnPaths puts the faults of the worst path first, and those of one path in order from its
// source, since a link that gets nothing cannot be the first thing to fix.
func (f findings) faultsOnPaths() []Fault {
	var paths []Beat
	for _, name := range f.absentReplicats {
		paths = append(paths, Beat{Replicat: name})
	}
	for _, name := range f.absentSources {
		paths = append(paths, Beat{Source: name})
	}
	for _, path := range f.judged {
		paths = append(paths, path.Beat)
	}

	remaining := slices.DeleteFunc(slices.Clone(f.Faults), func(fault Fault) bool { return fault.Unmeasured })
	slices.SortStableFunc(remaining, func(a, b Fault) int {
		return cmp.Compare(slices.Index(linkOrder, a.Kind), slices.Index(linkOrder, b.Kind))
	})
	if len(paths) == 0 {
		return remaining // any of them may be why nothing has arrived
	}
	var ordered []Fault
	for _, path := range paths {
		var elsewhere []Fault
		for _, fault := range remaining {
			if fault.On(path) {
				ordered = append(ordered, fault)
			} else {
				elsewhere = append(elsewhere, fault)
			}
		}
		remaining = elsewhere
	}
	return ordered
}
