// Package pgdriver connects to PostgreSQL through pgconn.
package pgdriver

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"terraform-provider-goldengate/internal/database"
	"terraform-provider-goldengate/internal/database/pool"
	"terraform-provider-goldengate/internal/dial"
	"terraform-provider-goldengate/internal/setting"
)

// Connector logs in to one database.
type Connector struct {
	// given is what the address sets.
	given    parameters
	settings pool.Settings
}

// New checks the settings, unless they depend on a service. It reads no file, since the same apply may yet write it.
func New(settings pool.Settings) (*Connector, error) {
	given, err := parseAddress(settings.Address)
	if err != nil {
		return nil, err
	}
	if err := settings.TLS.Apply(new(tls.Config)); err != nil {
		return nil, err
	}
	c := &Connector{given, settings}
	if given["service"] == "" {
		if _, err := c.parameters(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// parameters returns all of them: the address's, then its service's, then the defaults.
func (c *Connector) parameters() (parameters, error) {
	p, err := c.given.withService()
	if err != nil {
		return nil, err
	}
	p, err = p.complete()
	if service := c.given["service"]; err != nil && service != "" {
		return nil, fmt.Errorf("with the settings of service %q, %w", service, err)
	}
	if err != nil {
		return nil, err
	}
	login, err := c.settings.Merge(pool.Credentials{Username: c.given["user"], Password: c.given["password"]})
	if errors.As(err, new(setting.UnsetError)) && p["user"] != "" {
		login, err = c.settings.Merge(pool.Credentials{Username: p["user"], Password: c.given["password"]})
	}
	if err != nil {
		return nil, err
	}
	// A service's password is for the service's user.
	if login.Password != "" || (p["user"] != "" && p["user"] != login.Username) {
		p["password"] = login.Password
	}
	p["user"] = login.Username
	p["sslmode"], err = sslMode(p, c.settings.TLS)
	return p, err
}

// Database returns the name of the database, unless a service gives it.
func (c *Connector) Database() string { return c.given["dbname"] }

// Sibling returns a connector for another database of the same server, with the same login.
func (c *Connector) Sibling(databaseName string) *Connector {
	given := maps.Clone(c.given)
	given["dbname"] = databaseName
	return &Connector{given, c.settings}
}

func sslMode(p parameters, attributes dial.TLS) (string, error) {
	hosts := strings.Split(cmp.Or(p["hostaddr"], p["host"]), ",")
	isSocket := func(host string) bool { return strings.HasPrefix(host, "/") }
	isRemote := func(host string) bool { return !isSocket(host) && !dial.IsLoopback(host) }
	if attributes.Wanted() && slices.ContainsFunc(hosts, isSocket) {
		return "", errors.New("a TLS attribute is set, but address is a Unix socket, which has no TLS. Remove one of them")
	}
	mode := p["sslmode"]
	switch mode {
	case "":
		if attributes.Wanted() || p["sslrootcert"]+p["sslcert"] != "" || slices.ContainsFunc(hosts, isRemote) {
			return "verify-full", nil
		}
		return "prefer", nil
	case "disable", "allow", "prefer":
		if attributes.Wanted() {
			return "", fmt.Errorf("a TLS attribute is set, but sslmode=%s in address permits plain text. Remove one of them", mode)
		}
	case "require", "verify-ca":
		if attributes.ServerName != "" {
			return "verify-full", nil
		}
		if attributes.CACertificate != "" {
			return "verify-ca", nil
		}
	}
	return mode, nil
}

// Addresses implements pool.Connector. A service that cannot be read yet stands for itself.
func (c *Connector) Addresses() []string {
	p, err := c.parameters()
	if err != nil {
		return []string{c.given["service"]}
	}
	ports := strings.Split(p["port"], ",")
	var addresses []string
	for i, host := range strings.Split(cmp.Or(p["hostaddr"], p["host"]), ",") {
		addresses = append(addresses, net.JoinHostPort(host, ports[i]))
	}
	return addresses
}

// Connect implements pool.Connector.
func (c *Connector) Connect(ctx context.Context) (pool.Conn, error) {
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	pg, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		if err = connectError(err); errors.Is(err, database.ErrLogin) && config.Password == "" {
			err = fmt.Errorf("%w. No password is set: give password, %s in the environment, "+
				"or a line for database %q in .pgpass", err, c.settings.PasswordVariable, config.Database)
		}
		return nil, err
	}
	return conn{pg}, nil
}

func (c *Connector) config() (*pgconn.Config, error) {
	p, err := c.parameters()
	if err != nil {
		return nil, err
	}
	config, err := pgconn.ParseConfig(p.String() + "connect_timeout=0")
	if err != nil {
		if parseError, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
			parseError.ConnString = "address" // pgconn redacts only as best it can
		}
		// pgconn insists on finding the service, though every setting from it is overridden.
		if os.Getenv("PGSERVICE") != "" {
			return nil, fmt.Errorf("%w. If that is about PGSERVICE, unset it: the provider takes a service only from address", err)
		}
		return nil, err
	}
	// A pooler keeps these four apart for each client, and refuses others. localSettings has the rest.
	config.RuntimeParams = map[string]string{
		"application_name":            "terraform-provider-goldengate",
		"client_encoding":             "UTF8",
		"standard_conforming_strings": "on",
		// A column with a time zone then reads as UTC, like one without.
		"TimeZone": "UTC",
	}
	if options := p["options"]; options != "" {
		config.RuntimeParams["options"] = options
	}
	config.MaxProtocolMessageBodyLen = pool.MaxResultBytes
	config.ConnectTimeout = pool.ConnectTimeout / time.Duration(strings.Count(p["host"], ",")+1)
	config.DialFunc = dial.Dial
	config.LookupFunc = p.lookUp

	for _, attempt := range append(config.Fallbacks, &pgconn.FallbackConfig{TLSConfig: config.TLSConfig}) {
		if attempt.TLSConfig != nil {
			if err := c.settings.TLS.Apply(attempt.TLSConfig); err != nil {
				return nil, err
			}
		}
	}
	return config, nil
}

// lookUp gives a host's hostaddr. The dialler resolves any other name, or leaves that to its proxy.
func (p parameters) lookUp(_ context.Context, host string) ([]string, error) {
	if p["hostaddr"] == "" {
		return []string{host}, nil
	}
	var found []string
	addresses := strings.Split(p["hostaddr"], ",")
	for i, name := range strings.Split(p["host"], ",") {
		if name == host {
			found = append(found, cmp.Or(addresses[i], host))
		}
	}
	return found, nil
}
