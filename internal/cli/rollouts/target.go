package rollouts

import (
	"context"
	"fmt"

	"github.com/inlay-k8s/inlay/internal/podconfig"
	"github.com/inlay-k8s/inlay/internal/podconfig/inputs"
	"github.com/inlay-k8s/inlay/internal/text"
)

// Target is a config in a cluster. It may have been deleted, as long as its versions are left.
type Target struct {
	Cache     *inputs.Cache
	Namespace string
	Key       podconfig.Key
}

func (t *Target) history(ctx context.Context) (*inputs.History, error) {
	catalog, err := t.Cache.LiveView(ctx, t.Namespace).Catalog()
	if err != nil {
		return nil, err
	}
	return t.historyIn(catalog)
}

func (t *Target) historyIn(catalog *inputs.Catalog) (*inputs.History, error) {
	if h := catalog.History(t.Key); h != nil {
		return h, nil
	}
	var names []string
	for _, h := range catalog.Histories() {
		names = append(names, h.Key.Name)
	}
	return nil, fmt.Errorf("namespace %s has no %s%s", t.Namespace, t.Key, text.Hint(t.Key.Name, names))
}
