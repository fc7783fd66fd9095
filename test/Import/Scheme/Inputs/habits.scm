(define n (exact (read)))
(define x (read))

;;; Sums that start exact stay so only if they have no terms.
(define (sum f n) (do ((i 0 (+ i 1)) (total 0 (+ total (f i)))) ((= i n) total)))
(for-each (lambda (n) (write-line (exact? (sum (lambda (i) (/ x (+ i 1))) n))))
          (list (- n n) (- n 5) n))
(write-line (sum (lambda (i) (sum (lambda (j) (* j x)) i)) n))
(write-line (call/cc (lambda (k) (let next ((t 0)) (if (> t 9) (k t)) (next (+ t x))))))

;;; Negative powers round differently on the two sides of 1.
(for-each (lambda (k) (write-line (expt x k)) (write-line (expt (/ x 2) k))) (list -12 (- n)))

;;; Sorting is stable.
(write-line (map cdr (sort (list (cons x 1) (cons 2. 2) (cons x 3) (cons 1. 4))
                           (lambda (a b) (flo:< (car a) (car b))))))

;;; A procedure that is applied to a run-time list keeps its own loops.
(define (safe? row distance rows)
  (or (null? rows)
      (and (not (memv (abs (- (car rows) row)) (list 0 distance)))
           (safe? row (+ distance 1) (cdr rows)))))
(define (queens k)
  (if (= k 0)
      '(())
      (append-map (lambda (rows)
                    (filter-map (lambda (row) (and (safe? row 1 rows) (cons row rows))) (iota n)))
                  (queens (- k 1)))))
(for-each (lambda (rows) (write-line (apply (lambda (a b) (length (iota (* a b))))
                                            (list-head rows (- n 4)))))
          (queens n))
