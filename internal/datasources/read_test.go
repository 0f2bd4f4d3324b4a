package datasources

import (
	"context"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// leastConfig sets only database, where the data source has one.
func leastConfig(t *testing.T, source datasource.DataSource) tfsdk.Config {
	var described datasource.SchemaResponse
	source.Schema(t.Context(), datasource.SchemaRequest{}, &described)
	root := described.Schema.Type().TerraformType(t.Context()).(tftypes.Object)
	arguments := map[string]tftypes.Value{}
	for name, kind := range root.AttributeTypes {
		arguments[name] = tftypes.NewValue(kind, nil)
	}
	if _, has := arguments["database"]; has {
		arguments["database"] = tftypes.NewValue(tftypes.String, "target")
	}
	return tfsdk.Config{Schema: described.Schema, Raw: tftypes.NewValue(root, arguments)}
}

// defaultTimeout is the time that a read is given when the configuration has no timeouts.
func defaultTimeout[Model timed](t *testing.T, source datasource.DataSource) (given time.Duration) {
	t.Helper()
	req := datasource.ReadRequest{Config: leastConfig(t, source)}
	resp := datasource.ReadResponse{State: tfsdk.State(req.Config)}
	read(t.Context(), req, &resp, func(_ context.Context, _ *Model, timeout time.Duration) diag.Diagnostic {
		given = timeout
		return nil
	})
	if resp.Diagnostics.HasError() {
		t.Fatal(resp.Diagnostics)
	}
	return given
}

func TestDefaultTimeouts(t *testing.T) {
	for name, c := range map[string]struct{ got, want time.Duration }{
		"lag":         {defaultTimeout[lagModel](t, newLag()), 30 * time.Second},
		"capture":     {defaultTimeout[captureModel](t, newCapture()), 30 * time.Second},
		"readiness":   {defaultTimeout[readinessModel](t, newReadiness()), 30 * time.Second},
		"lag_history": {defaultTimeout[lagHistoryModel](t, newLagHistory()), 5 * time.Minute},
	} {
		if c.got != c.want {
			t.Errorf("%s is given %s, want %s", name, c.got, c.want)
		}
	}
}
