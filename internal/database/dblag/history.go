package dblag

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-goldengate/internal/database"
	"terraform-provider-goldengate/internal/database/layout"
	"terraform-provider-goldengate/internal/heartbeat"
)

// historyDialect is an engine that can sum up a history: it has window functions, GROUPING SETS, and these.
type historyDialect interface {
	// Microseconds is an expression for the signed time from one timestamp to another, as a whole number.
	Microseconds(from, to string) string
	// Logarithm is an expression for the natural logarithm of a positive number.
	Logarithm(number string) string
	// Unmerged rewrites a subquery so that each of its columns is worked out once a row.
	Unmerged(query string) string
	// GroupKey gives the quickest way to group by some text columns: the select list that makes
	// the key, its columns, and the select list that gets the text back. NULL may come back empty.
	GroupKey(columns ...string) (packed, key, unpacked string)
}

const (
	// fewRows can be sorted in PostgreSQL's default work_mem of 4 MB.
	fewRows = 20_000
	// mostBreachRows keeps the breaches of a thousand paths well within the limit of a result.
	mostBreachRows = 20_000
	// longestSilence is how far before the window a silent path's last heartbeat is looked for.
	longestSilence = 10 * 365 * 24 * time.Hour
)

// History sums up the incoming heartbeats of a period, by the database's clock. The database does the work.
// A table that is missing or denied is no error.
func (t Table) History(ctx context.Context, period heartbeat.Period, criteria heartbeat.Criteria) (heartbeat.History, error) {
	return t.historyOf(ctx, period, criteria, fewRows)
}

// historyOf sorts every row if there are no more than few.
func (t Table) historyOf(ctx context.Context, period heartbeat.Period, criteria heartbeat.Criteria, few int64) (heartbeat.History, error) {
	dialect, err := database.As[historyDialect](t.Engine, "lag history")
	if err != nil {
		return heartbeat.History{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, t.Timeout)
	defer cancel()
	t.Direction = heartbeat.Incoming
	t.InferFrequency = false
	current, err := t.Read(ctx)
	history := heartbeat.History{Current: current, Window: period.Unread()}
	if err != nil || current.Missing {
		return history, err
	}
	reader := historyReader{Table: t, current: current, few: few}
	reader.q = historySQL{historyDialect: dialect, historyLayout: historyLayoutOf(current.Kind), criteria: criteria}
	err = reader.read(ctx, period, &history)
	switch {
	case errors.Is(err, database.ErrNoRelation), errors.Is(err, database.ErrDenied):
		history.Problem = t.historyProblem(current.Kind, err)
		return history, nil
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("%w. If %s is large, shorten the window or raise timeouts.read", err, t.history(current.Kind))
	}
	return history, err
}

// historyReader runs the statements of one report.
type historyReader struct {
	Table
	current heartbeat.Reading
	q       historySQL
	few     int64
}

func (r historyReader) read(ctx context.Context, period heartbeat.Period, history *heartbeat.History) error {
	table := r.history(r.current.Kind)
	now, err := r.now(ctx, table)
	if err != nil {
		return err
	}
	history.Window, err = period.Window(now)
	if err != nil || len(history.Window.Counted()) == 0 {
		return err
	}
	r.q.table, r.q.window = table.Quoted(), history.Window
	r.q.clock, err = r.wallClockAt(ctx, now)
	if err != nil {
		return err
	}
	r.q.columns, err = r.Engine.Columns(ctx, table)
	if err != nil {
		return err
	}
	if types, has := r.Engine.(zonedTypes); has && r.current.Kind == heartbeat.Automatic {
		if r.q.zoned, err = types.ZonedColumns(ctx, table); err != nil {
			return err
		}
	}
	history.Inferred = r.q.infers() && (!r.q.application || slices.ContainsFunc(r.current.Beats, func(b heartbeat.Beat) bool { return b.Frequency == 0 }))
	history.Records, err = r.records(ctx)
	return err
}

func (r historyReader) records(ctx context.Context) (records, error) {
	// What arrived shortly before the window holds into it, and shows the frequency.
	lookBack := time.Hour
	if r.q.infers() {
		lookBack = historyHours * time.Hour
	}
	read := heartbeat.Span{From: -lookBack, To: r.q.window.Length}
	var rows int64
	err := database.Select(ctx, r.Engine, "SELECT COUNT(*) AS n "+r.q.rows(heartbeat.Spans{read})).One(func(row *database.Row) { rows = row.Int("n") })
	if err != nil {
		return nil, err
	}

	// The percentiles take about as long as all the rest, and need nothing of it.
	found, percentiles := records{}, histogram{historySQL: r.q, exact: rows <= r.few}
	var spreads database.Rows
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error {
		spreads = database.Select(groupCtx, r.Engine, percentiles.spreads())
		return spreads.Err()
	})
	group.Go(func() error { return r.follow(groupCtx, read, rows, found) })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if err := found.fill(spreads, percentiles.readSpread); err != nil {
		return nil, err
	}
	for _, record := range found {
		record.UseExactMax()
	}
	return found, nil
}

// follow fills in all but the percentiles.
func (r historyReader) follow(ctx context.Context, read heartbeat.Span, rows int64, found records) error {
	line := timeline{historySQL: r.q, read: heartbeat.Spans{read}}
	var err error
	if rows > r.few {
		if line.steady, err = r.survey(ctx, read, rows, found); err != nil {
			return err
		}
	}
	if err := found.fill(database.Select(ctx, r.Engine, line.slots()), readSlot); err != nil {
		return err
	}
	earlier, err := r.lastBeforeSilence(ctx, read.From, found)
	if err != nil {
		return err
	}
	if len(earlier) > 0 {
		line.read = slices.Concat(earlier, line.read)
		if err := found.fill(database.Select(ctx, r.Engine, line.slots()), readSlot); err != nil {
			return err
		}
	}
	return r.findWorst(ctx, line, found)
}

// findWorst fills in each path's breaches and its slowest sample, with a scan for each.
func (r historyReader) findWorst(ctx context.Context, line timeline, found records) error {
	var transits []time.Duration
	var breached int
	for _, record := range found {
		if longest := record.LongestTransit(); longest != nil {
			transits = append(transits, *longest)
		}
		if record.Breached(r.q.window) > 0 {
			breached++
		}
	}
	var breaches, slowest database.Rows
	var scans sync.WaitGroup
	if breached > 0 {
		most := min(heartbeat.MostIncidents, max(mostBreachRows/breached, 1))
		scans.Go(func() { breaches = database.Select(ctx, r.Engine, line.breaches(most)) })
	}
	if len(transits) > 0 {
		scans.Go(func() { slowest = database.Select(ctx, r.Engine, r.q.worst(transits, r.Engine.TimeText)) })
	}
	scans.Wait()
	return cmp.Or(found.fill(breaches, line.readBreach), found.fill(slowest, readWorst))
}

// survey records the steady stretches of the paths that are judged, and returns them.
func (r historyReader) survey(ctx context.Context, read heartbeat.Span, rows int64, found records) ([]stretch, error) {
	current := r.current
	if r.q.infers() && r.q.application {
		r.InferFrequency = true
		var err error
		if current, err = r.Read(ctx); err != nil {
			return nil, err
		}
	}
	frequency := current.LowestFrequency(r.q.criteria)
	if given := r.q.criteria.Frequency; given != nil {
		frequency = cmp.Or(frequency, *given)
	}
	s, possible := newSurvey(r.q, frequency)
	if !possible {
		return nil, nil
	}
	buckets := tallies{}
	for _, part := range s.parts(read, len(current.Beats), rows) {
		err := database.Select(ctx, r.Engine, s.buckets(part)).Each(func(row *database.Row) {
			if key, isPath := readPathKey(row); isPath && r.judges(key) {
				buckets.add(int(row.Float("bucket")), key, s.readTally(row))
			}
		})
		if err != nil {
			return nil, err
		}
	}
	stretches := s.stretches(buckets)
	s.record(stretches, buckets, found)
	return stretches, nil
}

func (r historyReader) judges(key heartbeat.PathKey) bool {
	return r.q.criteria.Judges(r.current.Kind, key)
}

// lastBeforeSilence finds the last earlier arrival of each path that has had none shortly before the
// window. If there is one, the window starts in an incident, and if not, before the path's history.
func (r historyReader) lastBeforeSilence(ctx context.Context, before time.Duration, found records) (heartbeat.Spans, error) {
	for _, beat := range r.current.Beats {
		found.of(beat.PathKey())
	}
	silent := map[heartbeat.PathKey]bool{}
	for key, record := range found {
		if _, arrived := record.Slots[-1]; !arrived && r.judges(key) {
			silent[key] = true
		}
	}
	if len(silent) == 0 {
		return nil, nil
	}
	var arrivals []time.Duration
	err := database.Select(ctx, r.Engine, r.q.lastArrivals(heartbeat.Span{From: -longestSilence, To: before})).Each(func(row *database.Row) {
		if key, _ := readPathKey(row); silent[key] {
			arrivals = append(arrivals, microseconds(row, "last_arrival"))
		}
	})
	return instants(arrivals), err
}

type records map[heartbeat.PathKey]*heartbeat.Record

// of makes the record if there is none.
func (r records) of(key heartbeat.PathKey) *heartbeat.Record {
	if r[key] == nil {
		r[key] = &heartbeat.Record{Slots: map[int]heartbeat.Slot{}, Steady: map[int]heartbeat.Steady{}, Hops: map[heartbeat.Hop]*heartbeat.Spread{}}
	}
	return r[key]
}

// fill reads each row, which has keyColumns, into its path's record.
func (r records) fill(rows database.Rows, read func(*heartbeat.Record, *database.Row)) error {
	return rows.Each(func(row *database.Row) {
		if key, isPath := readPathKey(row); isPath {
			read(r.of(key), row)
		}
	})
}

func readPathKey(row *database.Row) (key heartbeat.PathKey, isPath bool) {
	key = heartbeat.PathKey{Source: row.Text("src"), Extract: row.Text("ext"), Replicat: row.Text("rep"), Routing: row.Text("sibling")}
	return key, !strings.HasPrefix(key.Source, layout.MarkerPrefix)
}

func microseconds(row *database.Row, column string) time.Duration {
	return time.Duration(math.Round(row.Float(column))) * time.Microsecond
}

func microsecondsOrNil(row *database.Row, column string) *time.Duration {
	if row.Text(column) == "" {
		return nil
	}
	return new(microseconds(row, column))
}
