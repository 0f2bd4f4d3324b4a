package datasources

import (
	"context"
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// encode turns a model into state. State.Set would do the same, but it compiles a regular expression for
// each field of each element, which is slow for a fleet's paths.
func encode(ctx context.Context, model reflect.Value, want tftypes.Type) (tftypes.Value, error) {
	if value, isValue := reflect.TypeAssert[attr.Value](model); isValue {
		return value.ToTerraformValue(ctx)
	}
	if kind := model.Kind(); (kind == reflect.Pointer || kind == reflect.Slice) && model.IsNil() {
		return tftypes.NewValue(want, nil), nil
	}
	model = reflect.Indirect(model)
	switch want := want.(type) {
	case tftypes.Object:
		return encodeObject(ctx, model, want)
	case tftypes.List:
		return encodeElements(ctx, model, want, want.ElementType)
	case tftypes.Set:
		return encodeElements(ctx, model, want, want.ElementType)
	}
	return tftypes.NewValue(want, model.Interface()), nil
}

func encodeObject(ctx context.Context, model reflect.Value, want tftypes.Object) (object tftypes.Value, err error) {
	attributes := make(map[string]tftypes.Value, len(want.AttributeTypes))
	for _, field := range reflect.VisibleFields(model.Type()) {
		if field.Anonymous {
			continue // its fields follow
		}
		name := field.Tag.Get("tfsdk")
		if attributes[name], err = encode(ctx, model.FieldByIndex(field.Index), want.AttributeTypes[name]); err != nil {
			return object, fmt.Errorf("%s: %w", name, err)
		}
	}
	return tftypes.NewValue(want, attributes), nil
}

func encodeElements(ctx context.Context, model reflect.Value, want, element tftypes.Type) (collection tftypes.Value, err error) {
	elements := make([]tftypes.Value, model.Len())
	for i := range elements {
		if elements[i], err = encode(ctx, model.Index(i), element); err != nil {
			return collection, err
		}
	}
	return tftypes.NewValue(want, elements), nil
}
