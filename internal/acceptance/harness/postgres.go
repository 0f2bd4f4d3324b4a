package harness

import (
	"context"
	"fmt"
	"net/url"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"terraform-provider-goldengate/internal/testbed/pgserver"
)

// SharedServer starts a server when it is first asked for, and stops it after the last test.
func SharedServer(options pgserver.Options) func() (*pgserver.Server, error) {
	return sync.OnceValues(func() (*pgserver.Server, error) {
		server, err := pgserver.Start(context.Background(), options)
		if err == nil {
			AfterAllTests(server.Stop)
		}
		return server, err
	})
}

// Each test has databases of its own on these two servers.
var (
	SourceServer = SharedServer(pgserver.Options{Cron: true})
	TargetServer = SharedServer(pgserver.Options{Cron: true})
)

// PostgresDatabase makes a database, and a login of the same name so that job names do not collide.
func PostgresDatabase(t testing.TB, name string, start func() (*pgserver.Server, error)) *Database {
	t.Helper()
	server, err := start()
	Must(t, err)
	db := UniqueName("db")
	CronDatabase(t, start).Exec(fmt.Sprintf("CREATE ROLE %s LOGIN SUPERUSER PASSWORD '%s'", db, pgserver.Password), "CREATE DATABASE "+db)
	return &Database{
		T: t, Name: name, Engine: PostgreSQL, Address: server.Address + "/" + db, Username: db, Password: pgserver.Password,
		Run: asSuperuser(t, server, db),
	}
}

// asSuperuser keeps a session for a moment, since a login costs the server more than most statements.
// That is short enough for DROP DATABASE and its like, which wait five seconds for other sessions.
func asSuperuser(t testing.TB, server *pgserver.Server, database string) func(context.Context, string) ([][]string, error) {
	config, err := pgxpool.ParseConfig(server.URL(database) + "&pool_max_conn_idle_time=1s&pool_health_check_period=500ms")
	Must(t, err)
	config.PrepareConn = func(ctx context.Context, conn *pgx.Conn) (bool, error) {
		return conn.PgConn().Exec(ctx, "DISCARD ALL").Close() == nil, nil
	}
	sessions, err := pgxpool.NewWithConfig(context.Background(), config)
	Must(t, err)
	t.Cleanup(sessions.Close)
	return func(ctx context.Context, sql string) ([][]string, error) {
		conn, err := sessions.Acquire(ctx)
		if err != nil {
			return nil, err
		}
		defer conn.Release()
		return pgserver.Query(ctx, conn.Conn().PgConn(), sql)
	}
}

func (db *Database) URL() string {
	return "postgres://" + url.UserPassword(db.Username, db.Password).String() + "@" + db.Address + "?sslmode=disable"
}

// Session opens a connection that lasts, for holding a lock.
func (db *Database) Session() *pgconn.PgConn {
	db.T.Helper()
	conn, err := pgconn.Connect(db.T.Context(), db.URL())
	Must(db.T, err)
	db.T.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// Cron is the database beside a source where pg_cron lives.
func (b *Bed) Cron() *Database { return CronDatabase(b.T, SourceServer) }

func CronDatabase(t testing.TB, start func() (*pgserver.Server, error)) *Database {
	server, err := start()
	Must(t, err)
	return &Database{T: t, Name: "pg_cron's database", Run: asSuperuser(t, server, "postgres")}
}

// Subscribe makes the database a subscriber for the rest of the test. An apply error disables the
// subscription, so that not even a passing one goes unnoticed.
func (db *Database) Subscribe(name string, publisher *Database, publication string) {
	db.T.Helper()
	// Made apart from the subscription, which would wait for itself on a publisher in the same server.
	publisher.Exec(fmt.Sprintf("SELECT pg_create_logical_replication_slot('%s', 'pgoutput')", name))
	db.Exec("CREATE TABLE IF NOT EXISTS orders (id int PRIMARY KEY)",
		fmt.Sprintf("CREATE SUBSCRIPTION %s CONNECTION '%s' PUBLICATION %s WITH (create_slot = false, copy_data = false, disable_on_error = true)",
			name, publisher.URL(), publication))
	db.T.Cleanup(func() {
		if _, err := db.Run(context.Background(), "DROP SUBSCRIPTION IF EXISTS "+name); err != nil {
			db.T.Error(err)
		}
	})
}

func PostgresBed(t *testing.T) *Bed {
	t.Parallel()
	b := &Bed{
		T: t, Engine: PostgreSQL, Schema: "public", Capture: "shop", Apply: UniqueName("sub"),
		Source: PostgresDatabase(t, "source", SourceServer), Target: PostgresDatabase(t, "target", TargetServer),
	}
	b.Replicate = func() {
		b.Source.Exec("CREATE TABLE orders (id int PRIMARY KEY)", "CREATE PUBLICATION shop FOR TABLE orders")
		b.Target.Subscribe(b.Apply, b.Source, b.Capture)
	}
	b.Pause = func() {
		b.Target.Exec("ALTER SUBSCRIPTION " + b.Apply + " DISABLE")
		b.Source.Await("SELECT active FROM pg_replication_slots WHERE slot_name = '"+b.Apply+"'", "f")
	}
	b.Resume = func() { b.Target.Exec("ALTER SUBSCRIPTION " + b.Apply + " ENABLE") }
	return b
}
