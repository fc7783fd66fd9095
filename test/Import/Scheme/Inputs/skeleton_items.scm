;;; Every kind of value travels.
(load "helpers.scm")
(define n (read-integer))
(define x (read))
(define-record-type particle (make-particle place charge) particle?
  (place place) (charge charge set-charge!))

(define (pass make change)
  (run-skeleton (pipe (tabulate n make) (ordered-farm 2 (seq change)) (seq show))))

(pass (lambda (i) (case i ((0) 'none) ((1) (* x i)) ((2) (list i (odd? i))) ((3) "text") (else (/ i 6))))
      (lambda (item) (if (number? item) (+ item 1) item)))
(pass (lambda (i) (make-particle (vector x (* i x) 0.) i))
      (lambda (p) (set-charge! p (- (charge p))) (cons (charge p) (place p))))
(pass (lambda (i) (lambda (y) (+ y i))) (lambda (f) (f x)))
(pass (lambda (i) (and (odd? i) (make-initialized-vector i (lambda (k) (cons k (* x k))))))
      (lambda (v) (if v (vector-map cdr v) '())))
(pass (lambda (i) (make-initialized-vector 20 (lambda (k) (* i k))))
      (lambda (v) (vector-set! v (modulo (vector-ref v 1) 20) -1) v))
(pass (lambda (i) (cons i (iota i 1))) (lambda (items) (map (lambda (k) (list k (iota k))) items)))
(pass (lambda (i) (make-initialized-vector i (lambda (k) (make-vector k x))))
      (lambda (rows) (vector-map vector-length rows)))
(pass (lambda (i) (let ((ring (iota (+ i 1)))) (set-cdr! (last-pair ring) ring) ring))
      (lambda (ring) (list-head ring 7)))
