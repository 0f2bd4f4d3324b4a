package dblag

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-goldengate/internal/database"
	"terraform-provider-goldengate/internal/database/replication"
	"terraform-provider-goldengate/internal/database/scheduler"
	"terraform-provider-goldengate/internal/heartbeat"
	"terraform-provider-goldengate/internal/ident"
)

const (
	seedSuffix          = "_seed"
	goldenGateUpdateJob = "gg_update_heartbeats"
)

// jobReader is an engine with a scheduler.
type jobReader interface {
	ObserveJob(ctx context.Context, spec scheduler.JobSpec) (scheduler.JobState, error)
	// SeesJob reports whether the login would see the job if it were there.
	SeesJob(ctx context.Context, job ident.Qualified) (bool, error)
}

// identifier is an engine that knows whether it is a standby.
type identifier interface {
	Identify(ctx context.Context) (database.Server, error)
}

// outletReader is an engine whose sending side can fail by itself. target may be nil.
type outletReader interface {
	Outgoing(ctx context.Context, table, targetTable ident.Qualified, target database.Engine) ([]replication.Stoppage, error)
}

// WithSource is a heartbeat.Reader that adds what the sending end knows to the readings of another.
// A source that cannot be read leaves them as they are, and they say so.
type WithSource struct {
	heartbeat.Reader
	// Source is the heartbeat table in the sending database.
	Source Table
	// Target is the database that Reader reads, or nil if it asks a deployment.
	Target      database.Engine
	TargetTable ident.Qualified
	// Clocks measures how far the source's clock is ahead of the target's. It is nil if Target is.
	Clocks   func(context.Context) (time.Duration, error)
	Criteria heartbeat.Criteria
}

// Read takes the source after the target, so that the source's beat is never the older of the two.
func (w WithSource) Read(ctx context.Context) (heartbeat.Reading, error) {
	reading, err := w.Reader.Read(ctx)
	if err != nil || reading.Missing {
		return reading, err
	}
	ctx, cancel := context.WithTimeout(ctx, min(explainTimeout, w.Source.Timeout))
	defer cancel()
	reading.Beats = slices.Clone(reading.Beats)
	if err := w.add(ctx, &reading); err != nil {
		reading.Unseen = append(reading.Unseen, unseen(fmt.Sprintf("source database %q", w.Source.Database), err))
	}
	return reading, nil
}

func (w WithSource) add(ctx context.Context, reading *heartbeat.Reading) error {
	there, err := w.Source.readSent(ctx, reading.Kind)
	if err != nil {
		return err
	}
	// An application heartbeat keeps no name at its source, and GoldenGate may spell a database's in two ways.
	if sole, isSole := reading.SoleSource(w.Criteria); isSole && reading.Kind != heartbeat.Custom && len(there.Own) == 1 {
		there.Own[0].Source = sole
	}
	irrelevant := func(beat heartbeat.Beat) bool { return beat.Source == "" || !reading.Concerns(w.Criteria, beat.Source) }
	sent := slices.DeleteFunc(there.Own, irrelevant)
	passedOn := slices.DeleteFunc(there.Beats, irrelevant)
	switch {
	case len(sent) > 0:
		// Before the clock is corrected for, while the times of one heartbeat are equal at both ends.
		for _, own := range sent {
			if reading.Kind != heartbeat.Application {
				w.addJob(ctx, reading, own, there.Now)
			}
		}
		if err := w.correctClock(ctx, reading, there.Now, fromAny(reading.Kind, sent)); err != nil {
			return err
		}
		return w.addOutgoingFaults(ctx, reading, fromAny(reading.Kind, sent))
	case len(passedOn) > 0:
		w.addRelayFaults(ctx, reading, fromAny(reading.Kind, passedOn))
		return w.addOutgoingFaults(ctx, reading, fromAny(reading.Kind, passedOn))
	}
	return errors.New("none of these heartbeats is seen to come from it: check source_database and source_table")
}

// fromAny matches the heartbeats that share a source with one of these.
func fromAny(kind heartbeat.Kind, beats []heartbeat.Beat) func(heartbeat.Beat) bool {
	return func(beat heartbeat.Beat) bool {
		return slices.ContainsFunc(beats, func(other heartbeat.Beat) bool { return kind.IsFrom(beat, other.Source) })
	}
}

func (w WithSource) addOutgoingFaults(ctx context.Context, reading *heartbeat.Reading, on func(heartbeat.Beat) bool) error {
	outlets, can := w.Source.Engine.(outletReader)
	if !can || reading.Kind != heartbeat.Custom {
		return nil
	}
	stoppages, err := outlets.Outgoing(ctx, w.Source.Name, w.TargetTable, w.Target)
	for _, stoppage := range stoppages {
		reading.Faults = append(reading.Faults, heartbeat.Fault{Cause: stoppage.Cause, On: on})
	}
	return err
}

// addRelayFaults is for a source_database in the middle of a cascade. What feeds it comes before the target's own inlets.
func (w WithSource) addRelayFaults(ctx context.Context, reading *heartbeat.Reading, passesOn func(heartbeat.Beat) bool) {
	var relay heartbeat.Reading
	w.Source.addIncomingFaults(ctx, &relay)
	for i, fault := range relay.Faults {
		relay.Faults[i].On = func(beat heartbeat.Beat) bool { return passesOn(beat) && fault.On(beat) }
		relay.Faults[i].Advice = strings.TrimSpace(fmt.Sprintf("That is in database %q. %s", w.Source.Database, fault.Advice))
	}
	reading.Faults = append(relay.Faults, reading.Faults...)
	reading.Unseen = append(reading.Unseen, relay.Unseen...)
	reading.Remarks = append(reading.Remarks, fmt.Sprintf("Database %q only passes these heartbeats on, so their job and its clock are not checked.", w.Source.Database))
}

// readSent returns the database's clock, the last heartbeat that it wrote under each of its names and, of a custom table, those that it has received.
func (t Table) readSent(ctx context.Context, kind heartbeat.Kind) (there heartbeat.Reading, err error) {
	switch kind {
	case heartbeat.Custom:
		there, _, err = t.readCustomRows(ctx)
	case heartbeat.Automatic:
		seed := t.Engine.Folding().Suffixed(t.Name, seedSuffix)
		sql := fmt.Sprintf("SELECT %s, local_database, %s AS sent_ts FROM %s", t.clockColumn(), t.timeText("heartbeat_timestamp"), seed.Quoted())
		there.Own, err = database.Collect(database.Select(ctx, t.Engine, sql), func(row *database.Row) heartbeat.Beat {
			there.Now = readClock(row)
			return heartbeat.Beat{Source: strings.TrimSpace(row.Text("local_database")), Sent: row.Time("sent_ts")}
		})
	default:
		there.Own = []heartbeat.Beat{{}}
		there.Now, err = readNow(ctx, t.Engine)
	}
	return there, err
}

// addJob gives the source's paths its frequency, and says whether its job is beating.
func (w WithSource) addJob(ctx context.Context, reading *heartbeat.Reading, own heartbeat.Beat, now time.Time) {
	job := w.Source.findJob(ctx, reading.Kind, own.Source)
	frequency := heartbeat.LowestFrequency(own.Frequency, time.Duration(job.FrequencySeconds)*time.Second)
	due := frequency
	if due == 0 && w.Criteria.Frequency != nil {
		due = *w.Criteria.Frequency
	}
	on := func(beat heartbeat.Beat) bool { return reading.Kind.IsFrom(beat, own.Source) }
	// By this measure the path is overdue already, so a late job raises no alarm of its own.
	late := now.Sub(own.Sent) > due+w.Criteria.MaxLag

	cause := heartbeat.Cause{Kind: heartbeat.JobLink, Name: job.name}
	switch {
	case late && w.Source.isOutOfDate(ctx, own, reading.Beats, on):
		reading.Unseen = append(reading.Unseen, fmt.Sprintf("the heartbeat job (database %q is a standby or a copy, and may be behind)", w.Source.Database))
	case job.gone:
		cause.Status = "missing"
		cause.Advice = fmt.Sprintf("Run terraform apply to create it again in database %q.", w.Source.Database)
	case job.Exists && !job.Enabled:
		cause.Status = "disabled"
		cause.Advice = fmt.Sprintf("Enable it in database %q.", w.Source.Database)
	case late && due > 0:
		cause.Status = "not_running"
		cause.ErrorCodes = heartbeat.OracleCodes(job.Trouble)
		cause.Advice = fmt.Sprintf("Database %q has not written the heartbeat that was due, so replication may be sound: "+
			"goldengate_readiness says what keeps a job from running.", w.Source.Database)
	case job.hiddenBy != nil:
		reading.Unseen = append(reading.Unseen, unseen("heartbeat job "+job.name, job.hiddenBy))
	}
	if cause.Status != "" {
		reading.Faults = append(reading.Faults, heartbeat.Fault{Cause: cause, On: on})
	}
	for i, beat := range reading.Beats {
		if on(beat) {
			reading.Beats[i].Frequency = heartbeat.LowestFrequency(beat.Frequency, frequency)
			reading.Beats[i].JobRuns = !late
		}
	}
}

// isOutOfDate reports whether the database may lack heartbeats that its job has written: it is a standby, or the target has a newer one.
func (t Table) isOutOfDate(ctx context.Context, own heartbeat.Beat, arrived []heartbeat.Beat, isOwn func(heartbeat.Beat) bool) bool {
	if slices.ContainsFunc(arrived, func(beat heartbeat.Beat) bool { return isOwn(beat) && beat.Sent.After(own.Sent) }) {
		return true
	}
	engine, can := t.Engine.(identifier)
	if !can {
		return false
	}
	server, err := engine.Identify(ctx)
	return err == nil && server.Standby
}

// sourceJob has the zero state if the job was not seen. Its beats still tell whether it runs.
type sourceJob struct {
	scheduler.JobState
	name string
	// A job that is registered and was not seen is either gone, or hidden by this error.
	gone     bool
	hiddenBy error
}

func (t Table) findJob(ctx context.Context, kind heartbeat.Kind, source string) sourceJob {
	spec := scheduler.JobSpec{}
	if kind == heartbeat.Automatic {
		spec.Name, _ = t.Engine.Folding().ParseIn(t.Name.Schema, goldenGateUpdateJob)
	} else {
		senders, _ := t.Senders(ctx, t.Engine, t.Name)
		i := slices.IndexFunc(senders, func(sender replication.Sender) bool { return sender.SourceName == source })
		if i < 0 {
			return sourceJob{name: source}
		}
		spec.Name = senders[i].Job
	}
	job := sourceJob{name: string(spec.Name.Name)}
	jobs, can := t.Engine.(jobReader)
	if !can {
		return job
	}
	var err error
	job.JobState, err = jobs.ObserveJob(ctx, spec)
	// GoldenGate's own job is not registered, and some databases do without it.
	if job.Exists || kind == heartbeat.Automatic {
		return job
	}
	if err == nil {
		job.gone, err = jobs.SeesJob(ctx, spec.Name)
	}
	if !job.gone {
		job.hiddenBy = cmp.Or(err, database.ErrDenied)
	}
	return job
}
