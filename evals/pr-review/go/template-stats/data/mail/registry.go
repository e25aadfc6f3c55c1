package mail

import (
	"sync"
	"text/template"
)

// Registry holds templates by name. It is safe for concurrent use.
type Registry struct {
	mu        sync.RWMutex
	templates map[string]*template.Template
	uses      map[string]int
}

func NewRegistry() *Registry {
	return &Registry{templates: map[string]*template.Template{}, uses: map[string]int{}}
}

func (r *Registry) Put(name string, t *template.Template) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.templates[name] = t
}

func (r *Registry) Get(name string) (*template.Template, bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	t, ok := r.templates[name]
	if ok {
		r.uses[name]++
	}
	return t, ok
}

// Uses reports how often Get has returned the named template.
func (r *Registry) Uses(name string) int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.uses[name]
}
