(define (read-count) (exact (round (read))))
(define (show . items) (for-each (lambda (x) (display x) (newline)) items))
(define (read-list n)
  (do ((i 0 (+ i 1)) (items '() (cons (read) items))) ((= i n) (reverse items))))
