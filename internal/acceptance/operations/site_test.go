package operations

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-goldengate/internal/acceptance/harness"
	"terraform-provider-goldengate/internal/testbed/pgserver"
)

// node is a PostgreSQL database on a server of its own.
type node struct {
	*harness.Database
	server *pgserver.Server
}

func newNode(t *testing.T, name string) *node {
	server, err := pgserver.Start(t.Context(), pgserver.Options{Cron: true, Settings: map[string]string{"shared_buffers": "8MB"}})
	n := &node{Database: harness.PostgresDatabase(t, name, func() (*pgserver.Server, error) { return server, err })}
	n.moveTo(server, nil)
	n.Exec("CREATE TABLE orders (id int PRIMARY KEY)", "CREATE PUBLICATION shop FOR TABLE orders")
	return n
}

// moveTo points the node at the database of the same name on another server.
func (n *node) moveTo(server *pgserver.Server, err error) {
	n.T.Helper()
	harness.Must(n.T, err)
	n.T.Cleanup(func() { harness.Must(n.T, server.Stop()) })
	n.server = server
	n.Address = server.Address + "/" + n.Username
	n.Run = func(ctx context.Context, sql string) ([][]string, error) { return server.Query(ctx, n.Username, sql) }
}

// copyOf starts a server from n's, such as a backup or a standby.
func (n *node) copyOf(name string, start func(context.Context, map[string]string) (*pgserver.Server, error)) *node {
	database := *n.Database
	database.Name = name
	copied := &node{Database: &database}
	// A copy of a subscriber must not take its slot.
	settings := map[string]string{}
	if n.Query("SELECT count(*) FROM pg_subscription WHERE subenabled") != "0" {
		settings["max_logical_replication_workers"] = "0"
	}
	copied.moveTo(start(n.T.Context(), settings))
	return copied
}

// replaceWith stops the node's server, and carries on with one that start makes from it.
func (n *node) replaceWith(start func(context.Context) (*pgserver.Server, error)) {
	old := n.server
	n.moveTo(start(n.T.Context()))
	harness.Must(n.T, old.Stop())
}

func (n *node) failOver() {
	n.replaceWith(func(ctx context.Context) (*pgserver.Server, error) {
		standby, err := n.server.StartStandby(ctx, nil)
		if err == nil {
			err = standby.Promote(ctx)
		}
		return standby, err
	})
}

func (n *node) subscribe(name string, publisher *node) {
	n.Exec(fmt.Sprintf("CREATE SUBSCRIPTION %s CONNECTION '%s' PUBLICATION shop WITH (copy_data = false)", name, publisher.URL()))
}

func (n *node) pause(subscription string, publisher *node) {
	n.Exec("ALTER SUBSCRIPTION " + subscription + " DISABLE")
	publisher.Await("SELECT active FROM pg_replication_slots WHERE slot_name = '"+subscription+"'", "f")
}

// resume is what a DBA does after a failover or an upgrade at either end.
func (n *node) resume(subscription string, publisher *node) {
	publisher.Exec(fmt.Sprintf("SELECT pg_create_logical_replication_slot('%s', 'pgoutput') "+
		"WHERE NOT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = '%[1]s')", subscription))
	alter := "ALTER SUBSCRIPTION " + subscription
	n.Exec(alter+" CONNECTION '"+publisher.URL()+"'", alter+" ENABLE", alter+" REFRESH PUBLICATION WITH (copy_data = false)")
	publisher.Await("SELECT active FROM pg_replication_slots WHERE slot_name = '"+subscription+"'", "t")
}

// runJob runs the beat job's action once, as pg_cron would.
func (n *node) runJob() error {
	rows, err := n.server.Query(n.T.Context(), "postgres", "SELECT command FROM cron.job WHERE jobname = 'beat'")
	harness.Must(n.T, err)
	_, err = n.Run(n.T.Context(), rows[0][0])
	return err
}

func (n *node) expectBeatsReach(target *node, sourceName string) {
	n.T.Helper()
	harness.Must(n.T, n.runJob())
	target.AwaitSame(harness.LastBeat+" WHERE source_name = '"+sourceName+"'", n.Database)
}

func expectError(t testing.TB, err error, phrases ...string) {
	t.Helper()
	harness.Output{T: t, Text: fmt.Sprint(err)}.Saying(phrases...)
}

func settingsOf(databases ...*harness.Database) string {
	var entries []string
	for _, db := range databases {
		entries = append(entries, fmt.Sprintf("%s = { engine = %q, address = %q, username = %q, password = %q }", db.Name, db.Engine, db.Address, db.Username, db.Password))
	}
	return "databases = { " + strings.Join(entries, ", ") + " }"
}

func providerOf(databases ...*harness.Database) string {
	return "provider \"goldengate\" {\n  " + settingsOf(databases...) + "\n}\n"
}

type resources []harness.ResourceConfig

func table(label string, in *node) resources {
	return resources{{Address: "goldengate_custom_heartbeat_table." + label, Arguments: fmt.Sprintf("database = %q", in.Name)}}
}

// feed is all that a source needs besides the target's table. subscription also labels it.
func feed(subscription string, source, target *node, beat string) resources {
	return append(table(subscription, source), resources{
		{Address: "goldengate_capture_rule." + subscription, Arguments: fmt.Sprintf(`database = %q, table = "public.heartbeat", process = "shop"`, source.Name)},
		{Address: "goldengate_apply_rule." + subscription, Arguments: fmt.Sprintf(`database = %q, source = %q, table = "public.heartbeat", process = %q`, target.Name, source.Name, subscription)},
		{Address: "goldengate_scheduler_job." + subscription, Arguments: fmt.Sprintf(
			`database = %q, name = "beat", frequency_seconds = 86400, beat = { table = "public.heartbeat", targets = [%q]%s }`, source.Name, target.Name, beat)},
	}...)
}

// hcl makes each resource depend on the one before it, and the first on after.
func (all resources) hcl(after string) string {
	var text strings.Builder
	for _, r := range all {
		kind, name, _ := strings.Cut(r.Address, ".")
		top, beat, isBeat := strings.Cut(r.Arguments, "beat = ")
		arguments := strings.ReplaceAll(top, ", ", "\n")
		if isBeat {
			arguments += "beat = " + beat
		}
		fmt.Fprintf(&text, "resource %q %q {\n%s\ndepends_on = [%s]\n}\n", kind, name, arguments, after)
		after = r.Address
	}
	return text.String()
}

// state is one Terraform state, driven through the plugin protocol.
type state struct{ *harness.Driver }

func newState(t *testing.T, databases ...*harness.Database) state {
	return state{harness.NewDriver(t, settingsOf(databases...))}
}

func (s state) declare(databases ...*harness.Database) {
	s.UseSettingsOf(harness.NewDriver(s.T, settingsOf(databases...)))
}

func (s state) apply(all resources) error {
	s.Helper()
	for _, r := range all {
		plan, err := s.Plan(r)
		if plan != nil {
			err = s.ApplyAsShown(s.Context(), r, plan)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s state) converge(all resources) {
	s.Helper()
	harness.Must(s.T, s.apply(all))
	for _, r := range all {
		s.ExpectEmptyPlan(r)
	}
}

func (s state) destroy(all resources) error {
	for _, r := range slices.Backward(all) {
		if err := s.PlanAndApply(s.Context(), harness.ResourceConfig{Address: r.Address}); err != nil {
			return err
		}
	}
	return nil
}

func expectLag(t *testing.T, db *harness.Database, want string) {
	t.Helper()
	lag, err := harness.ReadData[struct{ Status, Summary string }](harness.NewDriver(t, settingsOf(db)),
		"goldengate_lag", fmt.Sprintf(`database = %q, table = "heartbeat", max_lag_seconds = 3600`, db.Name))
	harness.Must(t, err)
	if lag.Status != want {
		t.Fatalf("the lag in %s is %s, want %s: %s", db.Name, lag.Status, want, lag.Summary)
	}
}
