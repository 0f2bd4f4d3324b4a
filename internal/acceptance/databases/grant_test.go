package databases

import (
	"testing"

	"terraform-provider-goldengate/internal/acceptance/harness"
)

func TestEachMissingGrantOnPostgreSQLIsNamed(t *testing.T) {
	b := harness.PostgresBed(t)
	login := b.Source.Username
	b.Source.Exec("CREATE PUBLICATION shop", "ALTER ROLE "+login+" NOSUPERUSER")
	b.Cron().Exec("GRANT USAGE ON SCHEMA cron TO " + login)
	tableAndRule := `resource "goldengate_custom_heartbeat_table" "it" { database = "source" }
resource "goldengate_capture_rule" "it" {
  database = "source"
  table    = goldengate_custom_heartbeat_table.it.qualified_name
  process  = "shop"
}
`
	tf := harness.NewTerraform(t, b.Provider()+tableAndRule+statementJob("SELECT 1", ""))
	tf.Fails("apply").Saying(`GRANT USAGE, CREATE ON SCHEMA "public"`, "GRANT EXECUTE ON FUNCTION cron.schedule_in_database")

	b.Source.Exec("GRANT USAGE, CREATE ON SCHEMA public TO " + login)
	tf.With(b.Provider()+tableAndRule).Fails("apply").Saying("must be owner of publication", "grant the owner's role to the login")

	b.Source.Password = ""
	tf.With(b.Provider()+tableAndRule).Fails("plan").Saying("No password is set", "GOLDENGATE_DATABASE_SOURCE_PASSWORD")
}
