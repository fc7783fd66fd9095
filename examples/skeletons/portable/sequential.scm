;;; The skeletons as plain Scheme, so that other systems run these programs:
;;;   mit-scheme --quiet --load portable/sequential.scm --load pipe3.scm --eval '(exit)'
;;; Here stages share their state and items, where Espalier gives them copies.
;;; A skeleton is a list of streams, and a stream a list of procedures.

(define (seq f . cost) (list (list f)))
(define (pipe . parts) (apply map append parts))
(define (pardo . parts) (apply append parts))
(define (farm n worker) worker)
(define (ordered-farm n worker) worker)

(define (pass-through stages item) (fold-left (lambda (x f) (f x)) item stages))

(define (par-map n worker)
  (let ((stages (if (procedure? worker) (list worker) (car worker))))
    (seq (lambda (v) (vector-map (lambda (x) (pass-through stages x)) v)))))

(define (par-reduce n combine first)
  (seq (lambda (v) (fold-left combine first (vector->list v)))))

(define (run-skeleton skeleton)
  (for-each (lambda (stream)
              (do ((item ((car stream)) ((car stream)))) ((eof-object? item))
                (pass-through (cdr stream) item)))
            skeleton))
