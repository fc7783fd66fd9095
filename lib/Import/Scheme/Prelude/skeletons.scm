;;; Skeletons

;;; The handlers around a run belong to another process than its stages.
(define (run-skeleton skeleton) (fluid-let ((%handlers '())) (%run-skeleton skeleton)))

;;; What PAR-MAP and PAR-REDUCE do to an item, in one process.

(define (%mapper f) (lambda (v) (vector-map f v)))

(define (%reducer workers combine first)
  (lambda (v)
    (define n (vector-length v))
    (define stretch (quotient (+ n workers -1) workers))
    (define (fold-from start)
      (do ((i (+ start 1) (+ i 1))
           (result (vector-ref v start) (combine result (vector-ref v i))))
          ((>= i (min n (+ start stretch))) result)))
    (define (combine-pairs results)
      (let next ((results results) (done '()))
        (if (and (pair? results) (pair? (cdr results)))
            (next (cddr results) (cons (combine (car results) (cadr results)) done))
            (append-reverse done results))))
    (do ((results (do ((start 0 (+ start stretch)) (done '() (cons (fold-from start) done)))
                      ((>= start n) (reverse done)))
                  (combine-pairs results)))
        ((or (null? results) (null? (cdr results)))
         (if (null? results) first (combine first (car results)))))))
