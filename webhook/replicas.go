package webhook

import (
	"hash/maphash"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
)

// replicas spares the reviews of a workload's pods their decoding, which costs as much as all else that
// Inlay does for one. They differ only in the uid and the spec, and both of those are left as text anyway.
type replicas struct {
	seed maphash.Seed
	// recent holds reviews by their length, each until another takes its place.
	recent [128]atomic.Pointer[decoded]
}

// decoded is a review without its text.
type decoded struct {
	request[reviewedPod]
	length int
	// frame is a hash of the text around the uid and the spec.
	frame uint64
}

func newReplicas() *replicas { return &replicas{seed: maphash.MakeSeed()} }

func (rs *replicas) decode(body []byte) (*request[reviewedPod], error) {
	slot := &rs.recent[len(body)%len(rs.recent)]
	if earlier := slot.Load(); earlier != nil && earlier.length == len(body) {
		req := earlier.request
		req.body = body
		if rs.frame(&req) == earlier.frame && jsontext.Value(req.text(req.UID)).IsValid() {
			return &req, nil
		}
	}
	req, err := decode[reviewedPod](body)
	if err == nil && len(body) <= largeReview && req.UID.to <= req.Object.Spec.from {
		kept := &decoded{*req, len(body), rs.frame(req)}
		kept.body = nil
		slot.Store(kept)
	}
	return req, err
}

func (rs *replicas) frame(req *request[reviewedPod]) uint64 {
	uid, spec := req.UID, req.Object.Spec
	return maphash.Comparable(rs.seed, [...]uint64{
		maphash.Bytes(rs.seed, req.body[:uid.from]),
		maphash.Bytes(rs.seed, req.body[uid.to:spec.from]),
		maphash.Bytes(rs.seed, req.body[spec.to:]),
	})
}
