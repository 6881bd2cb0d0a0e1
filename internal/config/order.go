package config

import (
	"errors"
	"slices"
)

// Order names a way to order survivors. The empty one is the default.
type Order string

// The orders.
const (
	BySource Order = "source"
	ByRules  Order = "rules"
	Learned  Order = "learned"
)

// Set makes an Order a flag.
func (o *Order) Set(name string) error {
	if *o = Order(name); !slices.Contains([]Order{BySource, ByRules, Learned}, *o) {
		return errors.New("it has to be source, rules or learned")
	}
	return nil
}

func (o *Order) String() string { return string(*o) }

// Type is what help calls the flag's value.
func (*Order) Type() string { return "order" }
