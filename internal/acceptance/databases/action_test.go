package databases

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"terraform-provider-goldengate/internal/acceptance/harness"
	"terraform-provider-goldengate/internal/testbed/goldengate"
)

// actionBlock declares an action. Arguments may be joined by "; ".
func actionBlock(kind, name, arguments string) string {
	return fmt.Sprintf("action \"goldengate_%s\" %q {\n  config {\n    %s\n  }\n}\n", kind, name, strings.ReplaceAll(arguments, "; ", "\n    "))
}

func sendBeatOf(job string) string {
	return actionBlock("send_beat", job, fmt.Sprintf(`database = "source"; name = %q`, job))
}

func invoking(kind, name string) string { return "-invoke=action.goldengate_" + kind + "." + name }

func TestSendBeatKeepsToTheJobsOwnChecks(t *testing.T) {
	harness.NeedsRelease(t, harness.ActionsSince)
	harness.ForEachEngine(t, func(b *harness.Bed) {
		b.Replicate()
		b.Terraform(harness.Heartbeat{Job: "frequency_seconds = 86400"}).Succeeds("apply")
		b.AddHandMadeJob("by_hand", "DELETE FROM orders", true)
		tf := harness.NewTerraform(b.T, b.Provider()+sendBeatOf("beat")+sendBeatOf("by_hand")+sendBeatOf("missing"))
		send := invoking("send_beat", "beat")

		first := b.Source.Query(harness.LastBeat)
		tf.Succeeds("apply", send)
		sent := b.Source.Query(harness.LastBeat)
		if sent <= first {
			b.Fatalf("the last beat is of %s, as before", sent)
		}
		b.Target.Await(harness.LastBeat, sent)

		tf.Fails("apply", invoking("send_beat", "by_hand")).Saying("not a beat or touch job")
		tf.Fails("apply", invoking("send_beat", "missing")).Saying("There is no such job")
		if b.Engine == harness.PostgreSQL {
			slot := harness.UniqueName("unlisted")
			b.Source.Exec("SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')")
			tf.Fails("apply", send).Saying(slot, "leads to none of beat.targets")
			b.Source.Exec("SELECT pg_drop_replication_slot('" + slot + "')")
		}
		b.Source.Exec("UPDATE heartbeat SET frequency_seconds = 0")
		tf.Fails("apply", send).Saying("The job is stopped or not as it was applied")
		alterJob(b, "DISABLE(name => 'BEAT', force => TRUE)", "alter_job(jobid, active => false)")()
		tf.Fails("apply", send).Saying("It is disabled")
		b.Source.Expect(harness.LastBeat, sent)
		b.ExpectBusinessReplicates()
	})
}

func TestSendBeatTouchesARow(t *testing.T) {
	harness.NeedsRelease(t, harness.ActionsSince)
	b := harness.PostgresBed(t)
	b.Source.Exec("CREATE TABLE orders AS SELECT 1 AS id") // a published one is refused
	tf := harness.NewTerraform(t, strings.Replace(touch(b, "orders", "id"), "touch    =", "frequency_seconds = 86400\n  touch =", 1)+sendBeatOf("beat"))
	tf.Succeeds("apply")
	version := b.Source.Query("SELECT xmin FROM orders")
	tf.Succeeds("apply", invoking("send_beat", "beat"))
	b.Source.Expect("SELECT id FROM orders WHERE xmin::text <> '"+version+"'", "1")
}

func TestForgetPathDeletesOnlyADeadOne(t *testing.T) {
	harness.NeedsRelease(t, harness.ActionsSince)
	harness.ForEachAccess(t, func(d *harness.Deployment) {
		d.StandIn.SetHeartbeat(d.Alias, goldengate.DefaultHeartbeat())
		d.AddReplicat("ROLD", goldengate.Path{Source: "WEST", Target: "EAST", Path: "EOLD ==> ROLD", Age: time.Hour})
		d.AddReplicat("RORD", goldengate.Path{Source: "WEST", Target: "EAST", Path: "EORD ==> RORD", Age: time.Hour})
		var actions string
		for _, process := range []string{"rold", "rgone"} {
			actions += actionBlock("forget_path", process, fmt.Sprintf(`deployment = "hub"; process = %q; %s`, process, d.Login()))
		}
		tf, forget := d.Terraform(actions), invoking("forget_path", "rold")
		expectRows := func(want int) {
			d.Helper()
			if dead, other := d.StandIn.Paths("ROLD"), d.StandIn.Paths("RORD"); len(dead) != want || len(other) != 1 {
				d.Fatalf("the rows are %v and %v, want %d and 1", dead, other, want)
			}
		}

		tf.Fails("apply", forget).Saying("the apply will refuse", "ROLD is running, so its path is not dead")
		d.StandIn.ChangeProcess("ROLD", func(p *goldengate.Process) { p.Status = goldengate.Stopped })
		tf.Succeeds("plan", forget).Saying("may then pass", "EOLD ==> ROLD from WEST", "ROLD still exists, and is stopped")
		expectRows(1)
		tf.Succeeds("apply", forget).NotSaying("could not be read back")
		expectRows(0)
		tf.Succeeds("apply", invoking("forget_path", "rgone")).Saying("could not be read back")
	}, harness.Microservices, harness.Classic)
}
