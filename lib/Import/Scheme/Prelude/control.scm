;;; Control

(define call-with-current-continuation call/cc)
(define call-with-escape-continuation call/cc)

(define-record-type %values (%make-values items) %values? (items %values-items))
(define (values . items)
  (if (and (pair? items) (null? (cdr items))) (car items) (%make-values items)))
(define (%values->list x) (if (%values? x) (%values-items x) (list x)))

(define (%accepts? formals arguments)
  (cond ((pair? formals) (and (pair? arguments) (%accepts? (cdr formals) (cdr arguments))))
        ((null? formals) (null? arguments))
        (else #t)))

;;; ITEMS is not empty. Only a procedure that takes any number of arguments can
;;; take more than a few from it.
(define (%apply-to-run-time-list f items)
  (define (spread given rest room)
    (cond ((null? rest) (reverse given))
          ((= room 0) (error "apply has a run-time list that is too long for" f))
          (else (spread (cons (car rest) given) (cdr rest) (- room 1)))))
  (define (pass given rest fixed)
    (if (= fixed 0)
        (apply %call-with-rest f (reverse (cons rest given)))
        (pass (cons (car rest) given) (cdr rest) (- fixed 1))))
  (cond ((memq f (list + * min max)) (reduce-left f #f items))
        ((eq? f list) (list-copy items))
        ((eq? f vector) (list->vector items))
        ((%fixed-parameters f) => (lambda (fixed) (pass '() items fixed)))
        (else (apply f (with-unrolling (spread '() items 8))))))

(define (identity-procedure x) x)
(define (constant-procedure x) (lambda ignored x))
(define-record-type cell (make-cell contents) cell? (contents cell-contents set-cell-contents!))

(define (dynamic-wind before during after) (before) (%and-then during after))

(define (make-parameter value #!optional converter)
  (let* ((convert (%optional converter values)) (value (convert value)))
    (lambda (#!optional request new)
      (case request
        ((convert) (convert new))
        ((set!) (set! value new))
        (else value)))))

(define (%parameterize parameters given body)
  (define (assign! new) (for-each (lambda (p x) (p 'set! x)) parameters new))
  (let ((old (map (lambda (p) (p)) parameters)))
    (assign! (map (lambda (p x) (p 'convert x)) parameters given))
    (%and-then body (lambda () (assign! old)))))

(define (exit #!optional status)
  (if (memv status '(#!default #t 0)) (%exit) (%error "the program exits with" (list status))))
(define emergency-exit exit)

;;; Exceptions. Handlers see what RAISE and ERROR signal, not failed primitives.

(define-record-type %condition (%make-condition message irritants) error-object?
  (message error-object-message) (irritants error-object-irritants))
(define error? error-object?)
(define (condition/report-string condition)
  (%make-text (cons (error-object-message condition)
                    (append-map (lambda (x) (list " " x)) (error-object-irritants condition)))))
(define %handlers '())

(define (with-exception-handler handler body)
  (fluid-let ((%handlers (cons handler %handlers))) (body)))

(define (raise-continuable x)
  (cond ((pair? %handlers)
         (let ((handler (car %handlers)))
           (fluid-let ((%handlers (cdr %handlers))) (handler x))))
        ((error-object? x) (%error (error-object-message x) (error-object-irritants x)))
        (else (%error "uncaught exception:" (list x)))))
(define (raise x)
  (raise-continuable x)
  (%error "an exception handler has returned" '()))
(define (error message . irritants) (raise (%make-condition message irritants)))

(define (%guard body handler)
  ((call/cc
    (lambda (leave)
      (with-exception-handler (lambda (x) (leave (lambda () (handler x))))
                              (lambda () (let ((result (body))) (lambda () result))))))))

;;; A promise holds a thunk, or a list of its value.

(define (make-promise x) (if (promise? x) x (%make-promise (list x))))
(define (force x)
  (if (promise? x)
      (let ((state (%promise-state x))) (if (pair? state) (car state) (%force x state)))
      x))

(define the-empty-stream '())
(define stream-nil '())
(define stream-null? null?)
(define empty-stream? null?)
(define (stream-pair? x) (and (pair? x) (promise? (cdr x))))
(define stream-car car)
(define (stream-cdr s) (force (cdr s)))
(define stream-first stream-car)
(define stream-rest stream-cdr)
(define (stream-tail s k) (if (= k 0) s (stream-tail (stream-cdr s) (- k 1))))
(define (stream-ref s k) (car (stream-tail s k)))
(define (stream-head s k)
  (list->stream
   (do ((s s (stream-cdr s)) (k k (- k 1)) (items '() (cons (car s) items)))
       ((= k 0) (reverse items)))))
(define (stream->list s #!optional limit)
  (do ((s (if (default-object? limit) s (stream-head s limit)) (stream-cdr s))
       (items '() (cons (car s) items)))
      ((null? s) (reverse items))))
(define (list->stream items)
  (if (null? items) '() (cons-stream (car items) (list->stream (cdr items)))))
(define (stream . items) (list->stream items))
(define (stream-map f . streams)
  (if (%all-pairs? streams)
      (cons-stream (apply f (%map car streams))
                   (apply stream-map f (%map stream-cdr streams)))
      '()))
(define (stream-filter keep? s)
  (cond ((null? s) '())
        ((keep? (car s)) (cons-stream (car s) (stream-filter keep? (stream-cdr s))))
        (else (stream-filter keep? (stream-cdr s)))))
(define (stream-for-each f s)
  (unless (null? s) (f (car s)) (stream-for-each f (stream-cdr s))))
(define (stream-length s) (do ((s s (stream-cdr s)) (n 0 (+ n 1))) ((null? s) n)))
(define (stream-append a b)
  (if (null? a) b (cons-stream (car a) (stream-append (stream-cdr a) b))))

(define-syntax %define-unsupported
  (syntax-rules ()
    ((_ name ...) (begin (define (name . arguments) (%unsupported (%string "'" 'name "'"))) ...))))

(%define-unsupported
 eval interaction-environment environment random runtime real-time current-time
 current-second current-jiffy command-line get-environment-variable
 open-input-file open-output-file with-input-from-file with-output-to-file
 call-with-input-file call-with-output-file open-input-string open-output-string
 call-with-output-string with-output-to-string read-line read-char peek-char
 read-string string-set! string-fill! string-copy! bytevector make-bytevector
 make-rectangular make-polar real-part imag-part angle rationalize
 within-continuation fresh-line)
