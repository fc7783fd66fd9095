;;; Vectors

;;; The first element fills the vector, so that it never holds another kind.
(define (make-initialized-vector n f)
  (if (= n 0)
      (make-vector n 0.)
      (let ((v (make-vector n (f 0))))
        (do ((i 1 (+ i 1))) ((= i n) v) (vector-set! v i (f i))))))
(define build-vector make-initialized-vector)
(define (vector-tabulate f n) (make-initialized-vector n f))

(define (list->vector items)
  (if (null? items)
      (vector)
      (let ((v (make-vector (length items) (car items))))
        (do ((items (cdr items) (cdr items)) (i 1 (+ i 1))) ((null? items) v)
          (vector-set! v i (car items))))))

(define (%end v end) (%optional end (vector-length v)))

(define (vector->list v #!optional start end)
  (do ((v v) (i (%end v end) (- i 1)) (items '() (cons (vector-ref v (- i 1)) items)))
      ((<= i (%optional start 0)) items)))

(define (vector-copy v #!optional start end)
  (let ((start (%optional start 0)))
    (make-initialized-vector (- (%end v end) start)
                             (lambda (i) (vector-ref v (+ start i))))))
(define subvector vector-copy)
(define subvector->list vector->list)
(define (vector-head v end) (vector-copy v 0 end))
(define (vector-tail v start) (vector-copy v start))
(define (vector-first v) (vector-ref v 0))
(define (vector-second v) (vector-ref v 1))
(define (vector-third v) (vector-ref v 2))
(define (vector-last v) (vector-ref v (- (vector-length v) 1)))

(define (vector-fill! v x #!optional start end)
  (do ((v v) (i (%optional start 0) (+ i 1))) ((>= i (%end v end))) (vector-set! v i x)))

(define (vector-copy! to at from #!optional start end)
  (let* ((start (%optional start 0)) (n (- (%end from end) start)))
    (do ((to to) (k 0 (+ k 1))) ((>= k n))
      (let ((i (if (> at start) (- n k 1) k)))
        (vector-set! to (+ at i) (vector-ref from (+ start i)))))))

(define (vector-grow v n)
  (let ((larger (make-vector n))) (vector-copy! larger 0 v) larger))
(define (vector-append . vectors) (list->vector (concatenate (map vector->list vectors))))

(define (%shortest vectors) (apply min (%map vector-length vectors)))
(define (%apply-at f vectors i) (apply f (%map (lambda (v) (vector-ref v i)) vectors)))

(define (vector-map f . vectors)
  (make-initialized-vector (%shortest vectors) (lambda (i) (%apply-at f vectors i))))
(define (vector-for-each f . vectors)
  (let ((n (%shortest vectors)))
    (do ((v (car vectors)) (i 0 (+ i 1))) ((= i n)) (%apply-at f vectors i))))
(define (vector-count good? v) (count good? (vector->list v)))
(define (vector-any good? . vectors) (apply any good? (%map vector->list vectors)))
(define (vector-every good? . vectors) (apply every good? (%map vector->list vectors)))
(define (vector-fold f result v) (fold-left f result (vector->list v)))
