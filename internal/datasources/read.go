package datasources

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/datasource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-goldengate/internal/database"
	"terraform-provider-goldengate/internal/deployment"
	"terraform-provider-goldengate/internal/endpoint"
	"terraform-provider-goldengate/internal/heartbeat"
	"terraform-provider-goldengate/internal/report"
	"terraform-provider-goldengate/internal/validate"
)

const defaultReadTimeout = 30 * time.Second

// limited is embedded in every data source.
type limited struct{}

func (limited) ValidateConfig(_ context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	resp.Diagnostics.Append(validate.Sizes(req.Config.Raw)...)
}

// connected is embedded in each data source that reads an endpoint.
type connected struct {
	limited
	endpoints *endpoint.Set
}

func (c *connected) ValidateConfig(ctx context.Context, req datasource.ValidateConfigRequest, resp *datasource.ValidateConfigResponse) {
	c.limited.ValidateConfig(ctx, req, resp)
	resp.Diagnostics.Append(validate.Timeouts(req.Config.Raw)...)
}

func (c *connected) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	// Validation comes before the provider is configured, and has no endpoints.
	c.endpoints, _ = req.ProviderData.(*endpoint.Set)
}

// readModel is embedded in the model of each data source that reads an endpoint.
type readModel struct {
	TolerateUnreachable types.Bool     `tfsdk:"tolerate_unreachable"`
	Timeouts            timeouts.Value `tfsdk:"timeouts"`
	Summary             types.String   `tfsdk:"summary"`
}

type timed interface {
	timeout(ctx context.Context) (time.Duration, diag.Diagnostics)
}

func (m readModel) timeout(ctx context.Context) (time.Duration, diag.Diagnostics) {
	return m.Timeouts.Read(ctx, defaultReadTimeout)
}

// read loads the configuration into a model, has answer fill it in, and saves it unless answer gives an error.
func read[Model timed](ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse,
	answer func(context.Context, *Model, time.Duration) diag.Diagnostic,
) {
	var model Model
	resp.Diagnostics.Append(req.Config.Get(ctx, &model)...)
	timeout, diags := model.timeout(ctx)
	if resp.Diagnostics.Append(diags...); resp.Diagnostics.HasError() {
		return
	}
	if resp.Diagnostics.Append(answer(ctx, &model, timeout)); resp.Diagnostics.HasError() {
		return
	}
	var err error
	if resp.State.Raw, err = encode(ctx, reflect.ValueOf(model), req.Config.Raw.Type()); err != nil {
		resp.Diagnostics.AddError("Cannot save the result", err.Error()+". This is a bug in the provider.")
	}
}

func databasePlace(name string) string { return fmt.Sprintf("database %q", name) }

// statusForError turns a failed read into the answer `unknown` or `unreachable`, or else into an error. subject is such as
// "the lag", and place such as `database "target"`. ctx is Terraform's own, without the read's deadline.
func (m readModel) statusForError(ctx context.Context, err error, subject, place string) (status heartbeat.Status, summary string, failure diag.Diagnostic) {
	unreachable := errors.Is(err, database.ErrUnreachable) || errors.Is(err, deployment.ErrUnreachable)
	switch {
	case errors.Is(err, endpoint.ErrUnknown):
		return heartbeat.Unknown, report.Sentence(fmt.Sprintf(
			"%s cannot be read yet: the settings that lead to %s are not known until apply.", subject, place)), nil
	case unreachable && m.TolerateUnreachable.ValueBool() && ctx.Err() == nil:
		return heartbeat.Unreachable, report.Sentence(fmt.Sprintf("%s at %s cannot be read: %s", subject, place, err)), nil
	}
	return heartbeat.Unknown, "", report.Error(fmt.Sprintf("Cannot read %s at %s", subject, place), err)
}

func tolerateUnreachableArgument() schema.BoolAttribute {
	return schema.BoolAttribute{
		Optional: true,
		MarkdownDescription: "Answer `unreachable`, and not an error, if the endpoint cannot be reached, so that an outage does not block " +
			"the plan that fixes it. A refused login is still an error. Defaults to `false`.",
	}
}
