package provider

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-goldengate/internal/database/dbconfig"
	"terraform-provider-goldengate/internal/database/oracle/oradriver"
	"terraform-provider-goldengate/internal/database/pool"
	"terraform-provider-goldengate/internal/dial"
	"terraform-provider-goldengate/internal/endpoint"
)

type databaseModel struct {
	Engine            types.String `tfsdk:"engine"`
	Address           types.String `tfsdk:"address"`
	Username          types.String `tfsdk:"username"`
	Password          types.String `tfsdk:"password"`
	CACertificate     types.String `tfsdk:"ca_certificate"`
	TLSServerName     types.String `tfsdk:"tls_server_name"`
	ClientCertificate types.String `tfsdk:"client_certificate"`
	ClientKey         types.String `tfsdk:"client_key"`
	Root              types.String `tfsdk:"root"`
	SysDBA            types.Bool   `tfsdk:"sysdba"`
	TNSAdmin          types.String `tfsdk:"tns_admin"`
	WalletDirectory   types.String `tfsdk:"wallet_directory"`
	WalletPassword    types.String `tfsdk:"wallet_password"`
}

func (m databaseModel) database(e entry, servers *pool.Servers) (*endpoint.Database, error) {
	if m.Engine.IsUnknown() {
		return new(endpoint.Database), nil
	}
	engine, err := endpoint.ParseEngine(m.Engine.ValueString())
	if err != nil {
		return nil, err
	}
	return endpoint.NewDatabase(e.name, engine, dbconfig.Config{
		Unknown: e.unknown,
		Root:    trimmed(m.Root),
		Settings: pool.Settings{
			Address: e.orVariable(m.Address, "address"),
			Credentials: pool.Credentials{
				Username: strings.TrimSpace(e.orVariable(m.Username, "username")),
				Password: e.orVariable(m.Password, "password"),
			},
			PasswordVariable: e.variable("password"),
			TLS: dial.TLS{
				CACertificate:     m.CACertificate.ValueString(),
				ServerName:        trimmed(m.TLSServerName),
				ClientCertificate: m.ClientCertificate.ValueString(),
				ClientKey:         m.ClientKey.ValueString(),
			},
		},
		Oracle: oradriver.Options{
			SysDBA:          m.SysDBA.ValueBool(),
			TNSAdmin:        m.TNSAdmin.ValueString(),
			WalletDirectory: m.WalletDirectory.ValueString(),
			WalletPassword:  e.orVariable(m.WalletPassword, "wallet_password"),
		},
	}, servers)
}
