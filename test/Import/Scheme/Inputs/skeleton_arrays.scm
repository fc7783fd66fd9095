;;; PAR-MAP and PAR-REDUCE.
(load "helpers.scm")
(define n (read-integer))
(define x (read))
(define (ramp i) (make-initialized-vector i (lambda (k) (* x (+ k 1)))))
(define (pass make . stages)
  (run-skeleton (pipe (tabulate n make) (apply pipe stages) (seq show))))

(pass ramp (par-map 3 square) (par-reduce 2 + 0))
(pass (lambda (i) (vector i 2 (* i i)))
      (par-map 2 (pipe (seq 1+) (seq (lambda (k) (cons k (even? k)))))))
(pass ramp
      (par-map 2 (lambda (y) (vector y y)))
      (par-reduce 3
                  (lambda (a b) (vector (min (vector-ref a 0) (vector-ref b 0))
                                        (max (vector-ref a 1) (vector-ref b 1))))
                  (vector 100. 0.)))
(pass (lambda (i) (make-initialized-vector i (lambda (k) (vector i k (* i k)))))
      (par-map 2 (pipe (par-map 2 -) (par-reduce 2 + n))))

;;; These have no fixed size, so the workers take whole vectors.
(pass (lambda (i) (make-initialized-vector i ramp)) (par-map 2 (par-reduce 2 + 0.)))
(pass (lambda (i) (list->vector (iota i))) (par-map 2 iota) (par-reduce 3 append '(start)))
