package datasources

import (
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// populate gives each list an element, and each pointer and plain field a value, at every depth.
func populate(model reflect.Value) {
	switch field := model.Addr().Interface().(type) {
	case *types.String:
		*field = types.StringValue("text")
	case *types.Float64:
		*field = types.Float64Value(0.1)
	case *string:
		*field = "plain"
	case *float64:
		*field = 0.3
	}
	if model.Kind() == reflect.Slice {
		model.Set(reflect.MakeSlice(model.Type(), 1, 1))
		populate(model.Index(0))
	}
	if model.Kind() == reflect.Pointer {
		model.Set(reflect.New(model.Type().Elem()))
		populate(model.Elem())
	}
	if model.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(model.Type()) {
			if field.Tag.Get("tfsdk") != "" {
				populate(model.FieldByIndex(field.Index))
			}
		}
	}
}

func expectFrameworksEncoding[Model timed](t *testing.T, source datasource.DataSource) {
	t.Helper()
	state := tfsdk.State(leastConfig(t, source))
	stateType := state.Raw.Type()
	var empty Model
	if diags := state.Get(t.Context(), &empty); diags.HasError() {
		t.Fatal(diags)
	}
	full := empty
	populate(reflect.ValueOf(&full).Elem())

	for _, model := range []Model{empty, full} {
		if diags := state.Set(t.Context(), model); diags.HasError() {
			t.Fatal(diags)
		}
		if got, err := encode(t.Context(), reflect.ValueOf(model), stateType); err != nil || !got.Equal(state.Raw) {
			t.Errorf("%T: got %s, %v\nwant %s", model, got, err, state.Raw)
		}
	}
}

func TestEncodeAgreesWithTheFramework(t *testing.T) {
	expectFrameworksEncoding[lagModel](t, newLag())
	expectFrameworksEncoding[lagHistoryModel](t, newLagHistory())
	expectFrameworksEncoding[topologyModel](t, newTopology())
	expectFrameworksEncoding[captureModel](t, newCapture())
	expectFrameworksEncoding[readinessModel](t, newReadiness())
}
