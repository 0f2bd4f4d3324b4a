package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-goldengate/internal/change"
	"terraform-provider-goldengate/internal/database"
	"terraform-provider-goldengate/internal/database/replication"
	"terraform-provider-goldengate/internal/ident"
)

const (
	// proofRounds is more than one, since a copy's position may happen to lie in the right range once.
	proofRounds = 2
	// A subscription gets moveTimeout to answer one advance of the log, and is then tried afresh.
	moveTimeout  = time.Second
	moveInterval = 5 * time.Millisecond
)

// advanceLog commits a transaction with nothing to decode. The message, which is rolled back, makes the commit flush the log at once.
const advanceLog = `DO $advance$
BEGIN
  SET LOCAL synchronous_commit = local;
  PERFORM pg_current_xact_id();
  BEGIN
    PERFORM pg_logical_emit_message(true, 'terraform-provider-goldengate', '');
    RAISE EXCEPTION 'roll back';
  EXCEPTION WHEN OTHERS THEN NULL;
  END;
END
$advance$`

// lsn is an expression for a position in the log as a number, which is 0 for NULL.
func lsn(expression string) string { return "coalesce(" + expression + " - '0/0'::pg_lsn, 0)" }

// Prove sees the subscription's position move, and stay between what the sender's slot has had
// confirmed and what it has sent. That holds of one that is hours behind, and of no copy.
func (e *Engine) Prove(ctx context.Context, inlet replication.Inlet, sender database.Engine) error {
	publisher, err := database.As[database.Session](sender, "subscriptions")
	if err != nil {
		return err
	}
	for range proofRounds {
		low, _, err := slotRange(ctx, publisher, inlet.Key)
		if err != nil {
			return err
		}
		received, err := e.awaitMove(ctx, inlet.Name, publisher)
		if err != nil {
			return err
		}
		_, high, err := slotRange(ctx, publisher, inlet.Key)
		if err != nil {
			return err
		}
		if received < low || received > high {
			return change.Waiting(errors.New("the subscription's position in the log is not one that the slot has just sent"))
		}
	}
	return nil
}

// slotRange is narrower for a login with pg_read_all_stats.
func slotRange(ctx context.Context, publisher database.Querier, slot string) (low, high int64, err error) {
	var active bool
	var end int64
	err = database.Select(ctx, publisher, `SELECT active, `+lsn("greatest(write_lsn, confirmed_flush_lsn)")+` AS low,
  `+lsn("coalesce(sent_lsn, pg_current_wal_insert_lsn())")+` AS high, `+lsn("pg_current_wal_insert_lsn()")+` AS log_end
FROM pg_replication_slots LEFT JOIN pg_stat_replication ON pid = active_pid WHERE slot_name = $1`, slot).Each(func(row *database.Row) {
		active = row.Bool("active")
		low = row.Int("low")
		high = row.Int("high")
		end = row.Int("log_end")
	})
	switch {
	case err != nil:
		return 0, 0, err
	case low > end:
		return 0, 0, aheadOfLog(slot)
	case !active:
		return 0, 0, change.Waiting(errors.New("nothing is reading from the slot"))
	}
	return low, high, nil
}

// aheadOfLog is not waited for. It passes by itself once the log gets there, and by then the rows are lost.
func aheadOfLog(slot string) error {
	return fmt.Errorf("the subscriber of slot %s has confirmed a position beyond the end of the publisher's log, as after a failover to a standby "+
		"that was behind. Until the log gets there, every change is skipped, with no error. Disable the subscription and drop the slot. "+
		"Then make a new slot and reset the subscription's position, as the guide to operations says for a failover, and compare the tables", slot)
}

// awaitMove advances the publisher's log, and returns the subscription's next position.
func (e *Engine) awaitMove(ctx context.Context, subscription string, publisher database.Executor) (int64, error) {
	before, err := e.receivedPosition(ctx, subscription)
	if err != nil {
		return 0, err
	}
	if err := publisher.Exec(ctx, advanceLog); err != nil {
		return 0, err
	}
	deadline := time.Now().Add(moveTimeout)
	for pause := moveInterval; time.Now().Before(deadline); pause *= 2 {
		now, err := e.receivedPosition(ctx, subscription)
		if err != nil || now > before {
			return now, err
		}
		select {
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
	return 0, change.Waiting(errors.New("the publisher's log has advanced, and the subscription has received nothing of it"))
}

func (e *Engine) receivedPosition(ctx context.Context, subscription string) (received int64, err error) {
	err = database.Select(ctx, e, `SELECT `+lsn("max(received_lsn)")+` AS received FROM pg_stat_subscription w JOIN pg_subscription s ON s.oid = w.subid
WHERE s.subname = $1 AND subdbid = `+thisDatabase+` AND relid IS NULL`, subscription).One(func(row *database.Row) { received = row.Int("received") })
	if err == nil && received == 0 {
		err = change.Waiting(errors.New("the subscription is not connected"))
	}
	return received, err
}

// Rehearse takes on the apply worker's role and settings, under which whatever would stop the worker fails here.
// A login that may not take them on rehearses as itself, provided that the same triggers fire for it.
func (e *Engine) Rehearse(ctx context.Context, inlet replication.Inlet, table ident.Qualified, statements []string) error {
	all, err := e.subscriptions(ctx, table)
	i := slices.IndexFunc(all, func(s subscription) bool { return s.name == inlet.Name })
	if err != nil || i < 0 {
		return err
	}
	return e.Exec(ctx, "DO "+dollarQuoted("rehearsal", fmt.Sprintf(`
BEGIN
  BEGIN
    SET LOCAL session_replication_role = replica;
  EXCEPTION WHEN insufficient_privilege THEN NULL;
  END;
  BEGIN
    SET LOCAL ROLE %s;
  EXCEPTION WHEN insufficient_privilege THEN NULL;
  END;
  %s
  SET LOCAL synchronous_commit = off;
  SET LOCAL row_security = off;
  SET LOCAL search_path = '';
  BEGIN
    SET CONSTRAINTS ALL IMMEDIATE;
    %s;
    %s
    RAISE SQLSTATE '%[5]s';
  EXCEPTION WHEN SQLSTATE '%[5]s' THEN NULL;
  END;
END
`, all[i].applier.Quoted(), unlessUnlikeWorker(table, all[i].applier), strings.Join(statements, ";\n    "), refuseSubscribedWrites, rehearsalOver)))
}

// unlessUnlikeWorker is PL/pgSQL that ends a rehearsal which would not show what the worker meets. It fails if the
// table has anything that could stop the worker. Otherwise the catalog's word will do, which Routes has read.
func unlessUnlikeWorker(table ident.Qualified, applier ident.Name) string {
	advice := "Run GRANT SET ON PARAMETER session_replication_role, and GRANT " + applier.Quoted() + ", to the login"
	return fmt.Sprintf(`DECLARE
    heartbeat oid := %s;
    obstacle name;
  BEGIN
    IF (current_user <> %s
        AND NOT (SELECT bool_and(has_table_privilege(heartbeat, needed)) FROM unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) needed))
      OR (current_setting('session_replication_role') <> 'replica'
        AND EXISTS (SELECT FROM pg_trigger WHERE tgrelid = heartbeat AND tgenabled IN ('O', 'R'))) THEN
      SELECT tgname INTO obstacle FROM pg_trigger WHERE tgrelid = heartbeat AND tgenabled IN ('A', 'R') AND tgname <> %s
      UNION SELECT conname FROM pg_constraint WHERE conrelid = heartbeat AND contype IN ('c', 'x')
      UNION SELECT relname FROM pg_index JOIN pg_class c ON c.oid = indexrelid WHERE indrelid = heartbeat AND indisunique AND NOT indisprimary;
      IF FOUND THEN
        RAISE EXCEPTION 'the table has the trigger or constraint %%, which this login cannot try as the subscription would', obstacle USING HINT = %s;
      END IF;
      RETURN;
    END IF;
  END;`, relation(table), literal(applier), literal(ident.Lower.Suffixed(table, arrivalSuffix).Name), quote(advice))
}

func (e *Engine) Progress(ctx context.Context) (progress replication.Progress, err error) {
	err = database.Select(ctx, e, `SELECT true AS is_slot, slot_name::text AS name, active AS running, active_pid AS session, 0 AS errors,
  `+lsn("confirmed_flush_lsn")+` AS confirmed, `+lsn("pg_current_wal_insert_lsn()")+` AS position
FROM pg_replication_slots WHERE `+lastingSlot+`
UNION ALL SELECT false, s.subname, subenabled, NULL, coalesce(apply_error_count, 0), 0, `+lsn("pg_current_wal_insert_lsn()")+`
FROM pg_subscription s LEFT JOIN pg_stat_subscription_stats ON subid = s.oid WHERE subdbid = `+thisDatabase).Each(func(row *database.Row) {
		progress.Position = row.Int("position")
		consumer := replication.Consumer{
			Kind: subscriptionKind, Name: row.Text("name"), Running: row.Bool("running"), Session: row.Text("session"), Errors: row.Int("errors"),
		}
		if row.Bool("is_slot") {
			consumer.Kind = slotKind
			consumer.Confirmed = new(row.Int("confirmed"))
		}
		progress.Consumers = append(progress.Consumers, consumer)
	})
	return progress, err
}
