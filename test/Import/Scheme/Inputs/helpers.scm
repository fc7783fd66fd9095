(define (read-integer) (exact (round (read))))
(define (show . items) (for-each (lambda (x) (display x) (display " ")) items) (newline))

;;; A source of (F 0) ... (F (- N 1)).
(define (tabulate n f)
  (let ((i -1))
    (seq (lambda () (set! i (+ i 1)) (if (< i n) (f i) (eof-object))))))
