package value

import "testing"

func TestACatalogOffersOnlyDataAndItsOwnNames(t *testing.T) {
	catalog := &Catalog{
		Callables: []Callable{{Name: "shop:price", Params: []Param{{Name: "tier", Type: "shop:Tier"}}}, {Name: "total", Receiver: "shop:Cart"}},
		Shapes:    map[string]Shape{"shop:Tier": {Choices: []*Value{{Kind: Name, Text: "shop:Tier.GOLD"}}}},
		Literals:  []*Value{{Kind: Text, Text: "os:system"}},
	}
	price := func(item Value) *Value { return &Value{Kind: Call, Text: "shop:price", Items: []*Value{&item}} }
	for probe, want := range map[*Value]bool{
		price(Value{Kind: Int, Text: "-12"}):                                              true,
		price(Value{Kind: Int, Text: "1", Key: "größe"}):                                  true,
		price(Value{Kind: Float, Text: "1e+21"}):                                          true,
		price(Value{Kind: Text, Text: `"); evil("`}):                                      true,
		price(Value{Kind: Name, Type: "shop:Tier", Key: "tier", Text: "shop:Tier.GOLD"}):  true,
		{Kind: Method, Text: "total", Items: []*Value{price(Value{Kind: List})}}:          true,
		{Kind: Call, Text: "os:system"}:                                                   false,
		{Kind: Method, Text: ".__globals__", Items: []*Value{price(Value{Kind: Null})}}:   false,
		price(Value{Kind: Name, Text: ":lambda: evil()"}):                                 false,
		price(Value{Kind: Int, Text: "1\nevil()"}):                                        false,
		price(Value{Kind: Null, Text: "evil()"}):                                          false,
		price(Value{Kind: Opaque, Text: "evil()"}):                                        false,
		price(Value{Kind: Int, Text: "1", Type: "evil"}):                                  false,
		price(Value{Kind: Int, Text: "1", Key: "a=evil(), b"}):                            false,
		price(Value{Kind: List, Items: []*Value{{Kind: Call, Text: "subprocess:Popen"}}}): false,
	} {
		if got := catalog.Offers(probe); got != want {
			t.Errorf("%s: got %v", probe, got)
		}
	}
}

func TestEveryPartOfACatalogAddsToWhatItOffers(t *testing.T) {
	catalog := &Catalog{
		Seeds:     []*Value{{Kind: Scene, Text: "test_cart", Items: []*Value{{Kind: Bool, Type: Step, Key: "1.x", Text: "true"}}}},
		Callables: []Callable{{Receiver: "Cart", Result: "Money", Params: []Param{{Name: "$on", Type: "Day", Default: &Value{Kind: Name, Text: "TODAY"}}}}},
		Shapes:    map[string]Shape{"Prices": {Type: "dict", Key: "Sku", Item: "Price", Fields: []Param{{Name: "unit-price", Type: "Cents"}}}},
	}
	offered := []*Value{catalog.Seeds[0], {Kind: Name, Text: "TODAY", Key: "$on"}, {Kind: List, Key: "unit-price"}}
	for _, name := range []string{"Cart", "Money", "Day", "Prices", "dict", "Sku", "Price", "Cents"} {
		offered = append(offered, &Value{Kind: List, Type: name})
	}
	for _, v := range offered {
		if !catalog.Offers(v) || (&Catalog{}).Offers(v) {
			t.Errorf("%s is not offered by just that catalog", v)
		}
	}
}
