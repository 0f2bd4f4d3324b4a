// Package heartbeat holds the lag rule, and the verdict on the heartbeats that a target has.
// It does not know how they were read.
package heartbeat

import (
	"slices"
	"strings"
	"time"
)

// DefaultTable is GoldenGate's name for its automatic heartbeat table.
const DefaultTable = "gg_heartbeat"

// Kind is the kind of table that heartbeats come from.
type Kind int

// The kinds of heartbeat.
const (
	Automatic   Kind = iota // GoldenGate's own
	Custom                  // goldengate_custom_heartbeat_table
	Application             // goldengate_application_heartbeat, or a hand-made table with its columns
)

// Direction is the way that a heartbeat travelled, as seen from where it is read.
type Direction string

// The directions.
const (
	Incoming Direction = "incoming"
	Outgoing Direction = "outgoing"
)

// Reading is the newest heartbeat of each path, at one moment.
type Reading struct {
	// Place says where it was read, for messages.
	Place     string
	Kind      Kind
	Direction Direction
	// Missing says that the table does not exist, or that the login may not read it.
	Missing bool
	// Now is the reading end's clock. It may be zero if there are no beats.
	Now   time.Time
	Beats []Beat
	// Own are the rows that the reading database wrote itself. They prove nothing of replication.
	Own []Beat
	// HistoryProblem, if set, says why the history was of no use.
	HistoryProblem string
	// SchemasUnsure says that only the history could have shown a schema whose row another overwrote.
	SchemasUnsure bool
	// Groups is nil unless the reading came through a deployment.
	Groups *Groups
	// Faults may explain a verdict or make it worse, and never make it better.
	Faults []Fault
	// Unseen names each part of the paths whose state could not be read, and why: `the Replicats of deployment "hub" (HTTP 403)`.
	Unseen []string
	// Remarks are sentences on how the reading was taken, which end the summary.
	Remarks []string
}

// Groups is what a deployment knows of its Replicats, and a table cannot.
type Groups struct {
	Replicats []string
	// Due are those that must have a heartbeat, even if the criteria do not name them.
	Due []string
	// WithoutTables are those whose database is seen to lack the heartbeat tables.
	WithoutTables []string
}

// Arrow joins the processes of a path.
const Arrow = " ==> "

// Beat is the newest heartbeat of one path. What is not known is zero.
type Beat struct {
	Source, Target             string
	Extract, Routing, Replicat string
	// When the source wrote it, when the Extract, the last pump or distribution path and the
	// Replicat each handled it, and when the target stored it.
	Sent, Captured, Routed, Read, Applied time.Time
	// Frequency is the lowest that the heartbeat itself or its source states.
	Frequency time.Duration
	// JobRuns says that the source is seen to be writing this path's heartbeats.
	JobRuns bool
	// Recent holds when the path's last few heartbeats were sent, in any order.
	Recent []time.Time
	// Untimed says that an application's own writes count as heartbeats too.
	Untimed bool
}

// Route names the processes on the path as GoldenGate does, or else its source.
func (b Beat) Route() string {
	processes := slices.DeleteFunc([]string{b.Extract, b.Routing, b.Replicat}, func(name string) bool { return name == "" })
	if len(processes) == 0 {
		return b.Source
	}
	return strings.Join(processes, Arrow)
}

func (b Beat) arrived() time.Time {
	if b.Applied.After(b.Read) {
		return b.Applied
	}
	return b.Read
}

// Hop is one stage of a path.
type Hop string

// The hops.
const (
	ExtractHop       Hop = "extract"
	RoutingHop       Hop = "routing"
	ReplicatReadHop  Hop = "replicat_read"
	ReplicatApplyHop Hop = "replicat_apply"
)

// Hops holds the signed time that a heartbeat spent in each hop. It lacks those that are absent or unknown.
type Hops map[Hop]time.Duration

func (b Beat) hops() Hops {
	handedOver := b.Routed
	if b.Routing == "" && b.Routed.IsZero() {
		handedOver = b.Captured
	}
	hops := Hops{}
	for hop, spent := range map[Hop]*time.Duration{
		ExtractHop:       between(b.Sent, b.Captured),
		RoutingHop:       between(b.Captured, b.Routed),
		ReplicatReadHop:  between(handedOver, b.Read),
		ReplicatApplyHop: between(b.Read, b.Applied),
	} {
		if spent != nil {
			hops[hop] = *spent
		}
	}
	return hops
}

// Bottleneck returns the slowest hop, or nothing if none is known to have taken time.
func (h Hops) Bottleneck() Hop {
	var slowest Hop
	for _, hop := range AllHops() {
		if h[hop] > h[slowest] {
			slowest = hop
		}
	}
	return slowest
}

func between(from, to time.Time) *time.Duration {
	if from.IsZero() || to.IsZero() {
		return nil
	}
	return new(to.Sub(from))
}
