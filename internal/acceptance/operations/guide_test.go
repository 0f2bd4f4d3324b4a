package operations

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-goldengate/internal/acceptance/harness"
	"terraform-provider-goldengate/internal/testbed/pgserver"
)

var sqlBlock = regexp.MustCompile("(?s)```sql\n(.*?)```")

func TestTheGuidesSQLRunsAsItIsWritten(t *testing.T) {
	t.Parallel()
	guide, err := os.ReadFile("../../../templates/guides/operations.md.tmpl")
	harness.Must(t, err)
	blocks := sqlBlock.FindAllStringSubmatch(string(guide), -1)
	if len(blocks) != 5 {
		t.Fatalf("the guide has %d blocks of SQL, and this test runs 5", len(blocks))
	}
	createSlot, resetPosition, refresh, unschedule, drop := blocks[0][1], blocks[1][1], blocks[2][1], blocks[3][1], blocks[4][1]

	source := newNode(t, "source")
	target := &node{Database: harness.PostgresDatabase(t, "target", harness.TargetServer)}
	target.Exec("CREATE TABLE orders (id int PRIMARY KEY)")
	target.subscribe("shop", source)
	all := append(table("target", target), feed("shop", source, target, "")...)
	s := newState(t, source.Database, target.Database)
	s.converge(all)

	// The standby takes over without the last of the log, which the target has had.
	behind := source.copyOf("source", source.server.StartStandby)
	harness.Must(t, behind.server.Promote(t.Context()))
	for order := range 8 {
		source.Exec(fmt.Sprintf("INSERT INTO orders VALUES (%d)", -order), "SELECT pg_switch_wal()")
	}
	target.Await("SELECT count(*) FROM orders", "8")
	target.pause("shop", source)
	source = behind
	s.declare(source.Database, target.Database)

	source.Exec(createSlot)
	target.Exec("ALTER SUBSCRIPTION shop CONNECTION '"+source.URL()+"'", "ALTER SUBSCRIPTION shop ENABLE")
	expectError(t, s.apply(all), "beyond the end of the publisher's log", "drop the slot")

	target.pause("shop", source)
	source.Exec("SELECT pg_drop_replication_slot('shop')", createSlot)
	target.Exec(resetPosition, "ALTER SUBSCRIPTION shop ENABLE", refresh)
	s.converge(all)
	source.expectBeatsReach(target, "source")

	cron := harness.CronDatabase(t, func() (*pgserver.Server, error) { return source.server, nil })
	cron.Exec("SET ROLE " + source.Username + "; " + unschedule)
	for _, n := range []*node{source, target} {
		n.Exec(drop)
		n.Expect("SELECT relname FROM pg_class WHERE relname LIKE 'heartbeat%' UNION SELECT proname FROM pg_proc WHERE proname LIKE 'heartbeat%'", "")
	}
	source.Exec("INSERT INTO orders VALUES (1)")
	target.Await("SELECT count(*) FROM orders", "9")
	target.Exec("DROP SUBSCRIPTION shop")
}

func TestATargetThatWasCopiedWithTheHeartbeatIsAddedAsTheGuideSays(t *testing.T) {
	t.Parallel()
	source := newNode(t, "source")
	all := feed("shop", source, &node{Database: &harness.Database{Name: "target"}}, "")
	job := all[3]
	job.Arguments = strings.Replace(job.Arguments, `["target"]`, "[]", 1)
	tf := harness.NewTerraform(t, providerOf(source.Database)+resources{all[0], all[1], job}.hcl(""))
	tf.Succeeds("apply")

	target := source.copyOf("target", source.server.StartCopy)
	harness.Must(t, target.server.Exec(t.Context(), "postgres", "SET ROLE "+target.Username+"; SELECT cron.unschedule('beat')"))
	target.Exec("DROP PUBLICATION shop", "DROP VIEW "+target.Query("SELECT viewname FROM pg_views WHERE viewname LIKE 'heartbeat_nr%'"))
	target.subscribe("shop", source)
	tf.With(providerOf(source.Database, target.Database) + table("target", target).hcl("") + all.hcl(targetTable) +
		"import {\n  to = " + targetTable + "\n  id = \"target/public.heartbeat\"\n}\n").Converges()
	source.expectBeatsReach(target, "source")
	expectLag(t, target.Database, "healthy")
	tf.Succeeds("destroy")
}
