;;; Derived forms. A name that starts with % is the prelude's own.

(define-syntax let
  (syntax-rules ()
    ((_ ((name value) ...) body1 body ...)
     ((lambda (name ...) body1 body ...) value ...))
    ((_ tag ((name value) ...) body1 body ...)
     (((lambda () (define (tag name ...) body1 body ...) tag)) value ...))))

(define-syntax let*
  (syntax-rules ()
    ((_ () body1 body ...) (let () body1 body ...))
    ((_ ((name value) more ...) body1 body ...)
     ((lambda (name) (let* (more ...) body1 body ...)) value))))

(define-syntax letrec*
  (syntax-rules ()
    ((_ ((name value) ...) body1 body ...)
     (let () (define name value) ... (let () body1 body ...)))))

(define-syntax letrec
  (syntax-rules () ((_ bindings body ...) (letrec* bindings body ...))))

(define-syntax named-lambda
  (syntax-rules () ((_ (name . formals) body ...) (lambda formals body ...))))

(define-syntax and
  (syntax-rules ()
    ((_) #t)
    ((_ test) test)
    ((_ test more ...) (if test (and more ...) #f))))

(define-syntax or
  (syntax-rules ()
    ((_) #f)
    ((_ test) test)
    ((_ test more ...) ((lambda (x) (if x x (or more ...))) test))))

(define-syntax and-let*
  (syntax-rules ()
    ((_ () body ...) (let () #t body ...))
    ((_ ((name value) more ...) body ...)
     (let ((name value)) (and name (and-let* (more ...) name body ...))))
    ((_ ((test) more ...) body ...) (and-let* ((x test) more ...) body ...))
    ((_ (name more ...) body ...) (and-let* ((x name) more ...) body ...))))

(define-syntax when
  (syntax-rules () ((_ test body ...) (if test (begin body ...)))))

(define-syntax unless
  (syntax-rules () ((_ test body ...) (if test (if #f #f) (begin body ...)))))

(define-syntax cond
  (syntax-rules (else =>)
    ((_) (if #f #f))
    ((_ (else body ...)) (begin body ...))
    ((_ (test => receiver) clause ...)
     (let ((x test)) (if x (receiver x) (cond clause ...))))
    ((_ (test) clause ...) (or test (cond clause ...)))
    ((_ (test body ...) clause ...)
     (if test (begin body ...) (cond clause ...)))))

(define-syntax case
  (syntax-rules () ((_ key clause ...) (let ((x key)) (%case x clause ...)))))

(define-syntax %case
  (syntax-rules (else =>)
    ((_ x) (if #f #f))
    ((_ x (else => receiver)) (receiver x))
    ((_ x (else body ...)) (begin body ...))
    ((_ x (data => receiver) clause ...) (%case x (data (receiver x)) clause ...))
    ((_ x ((datum ...) body ...) clause ...)
     (if (or (eqv? x 'datum) ...) (begin body ...) (%case x clause ...)))))

(define-syntax do
  (syntax-rules ()
    ((_ ((name start step ...) ...) (test result ...) command ...)
     (let loop ((name start) ...)
       (if test
           (begin result ...)
           (begin command ... (loop (%step name step ...) ...)))))))

(define-syntax %step (syntax-rules () ((_ name) name) ((_ name step) step)))

(define-syntax quasiquote (syntax-rules () ((_ form) (%quasiquote form))))

;;; The operands after the form count the quasiquotes around it.
(define-syntax %quasiquote
  (syntax-rules (quasiquote unquote unquote-splicing)
    ((_ (unquote x)) x)
    ((_ ((unquote-splicing x) . rest)) (append x (%quasiquote rest)))
    ((_ (unquote x) level . outer) (list 'unquote (%quasiquote x . outer)))
    ((_ (unquote-splicing x) level . outer)
     (list 'unquote-splicing (%quasiquote x . outer)))
    ((_ (quasiquote x) . outer) (list 'quasiquote (%quasiquote x 1 . outer)))
    ((_ (x . rest) . outer)
     (cons (%quasiquote x . outer) (%quasiquote rest . outer)))
    ((_ #(x ...) . outer) (list->vector (%quasiquote (x ...) . outer)))
    ((_ x . outer) 'x)))

;;; Multiple values

(define-syntax receive
  (syntax-rules ()
    ((_ formals value body ...)
     (call-with-values (lambda () value) (lambda formals body ...)))))

(define-syntax let*-values
  (syntax-rules ()
    ((_ () body ...) (let () body ...))
    ((_ ((formals value) more ...) body ...)
     (receive formals value (let*-values (more ...) body ...)))))

(define-syntax let-values
  (syntax-rules () ((_ bindings body ...) (%let-values bindings () body ...))))

(define-syntax %let-values
  (syntax-rules ()
    ((_ () ((formals x value) ...) body ...)
     (let ((x value) ...) (let*-values ((formals x) ...) body ...)))
    ((_ ((formals value) more ...) (done ...) body ...)
     (%let-values (more ...) (done ... (formals x value)) body ...))))

(define-syntax define-values
  (syntax-rules ()
    ((_ formals value)
     (begin (define %results (receive formals value (%formals->list formals)))
            (%define-each formals %results)))))

(define-syntax %formals->list
  (syntax-rules ()
    ((_ ()) '())
    ((_ (name . more)) (cons name (%formals->list more)))
    ((_ rest) rest)))

(define-syntax %define-each
  (syntax-rules ()
    ((_ () items) (begin))
    ((_ (name . more) items)
     (begin (define name (car items)) (%define-each more (cdr items))))
    ((_ rest items) (define rest items))))

(define-syntax case-lambda
  (syntax-rules ()
    ((_ (formals body ...) ...)
     (lambda arguments
       (cond ((%accepts? 'formals arguments)
              (apply (lambda formals body ...) arguments))
             ...
             (else (error "no clause of case-lambda takes" arguments)))))))

;;; Records

(define-syntax define-record-type
  (syntax-rules ()
    ((_ (name option ...) . rest) (define-record-type name . rest))
    ((_ name constructor predicate spec ...)
     (%define-record-type name constructor predicate () spec ...))))

(define-syntax %define-record-type
  (syntax-rules ()
    ((_ name constructor predicate ((field procedure ...) ...))
     (begin (define %type (%record-type name field ...))
            (%define-type-name name constructor %type)
            (%define-constructor %type constructor field ...)
            (%define-predicate %type predicate)
            (%define-fields %type 0 (procedure ...) ...)))
    ((_ name constructor predicate (done ...) (field . procedures) spec ...)
     (%define-record-type name constructor predicate
                          (done ... (field . procedures)) spec ...))
    ((_ name constructor predicate done field spec ...)
     (%define-record-type name constructor predicate done (field) spec ...))))

;;; A constructor may have the name of its type.
(define-syntax %define-type-name
  (syntax-rules ()
    ((_ name (constructor . fields) type)
     (begin (define-syntax %unless-named
              (syntax-rules (name) ((_ name) (begin)) ((_ other) (define name type))))
            (%unless-named constructor)))
    ((_ name constructor type) (define name type))))

(define-syntax %define-constructor
  (syntax-rules ()
    ((_ type #f field ...) (begin))
    ((_ type (name given ...) field ...)
     (define name
       (let ((descriptor type) (field #f) ...)
         (define (construct given ...) (%make-record descriptor field ...))
         construct)))
    ((_ type name field ...) (%define-constructor type (name field ...) field ...))))

(define-syntax %define-predicate
  (syntax-rules ()
    ((_ type #f) (begin))
    ((_ type name)
     (define name (let ((descriptor type)) (lambda (x) (%record? descriptor x)))))))

(define-syntax %define-fields
  (syntax-rules ()
    ((_ type index) (begin))
    ((_ type index () more ...) (%define-fields type (+ index 1) more ...))
    ((_ type index (getter setter ...) more ...)
     (begin (define getter (%getter type index 'getter))
            (define setter (%setter type index 'setter)) ...
            (%define-fields type (+ index 1) more ...)))))

;;; Control

(define-syntax delay (syntax-rules () ((_ x) (%make-promise (lambda () x)))))
(define-syntax delay-force (syntax-rules () ((_ x) (delay (force x)))))
(define-syntax cons-stream (syntax-rules () ((_ a b) (cons a (delay b)))))

(define-syntax fluid-let
  (syntax-rules ()
    ((_ ((name value) ...) body ...)
     (let ((assign! (lambda (given) (%assign-each given name ...)))
           (old (list name ...)))
       (assign! (list value ...))
       (%and-then (lambda () body ...) (lambda () (assign! old)))))))

(define-syntax %assign-each
  (syntax-rules ()
    ((_ items) #t)
    ((_ items name more ...)
     (begin (set! name (car items)) (%assign-each (cdr items) more ...)))))

(define-syntax parameterize
  (syntax-rules ()
    ((_ ((parameter value) ...) body ...)
     (%parameterize (list parameter ...) (list value ...) (lambda () body ...)))))

(define-syntax guard
  (syntax-rules ()
    ((_ (name clause ...) body ...)
     (%guard (lambda () body ...)
             (lambda (name) (%cond-or (raise name) clause ...))))))

(define-syntax %cond-or
  (syntax-rules (else)
    ((_ default clause ... (else body ...)) (cond clause ... (else body ...)))
    ((_ default clause ...) (cond clause ... (else default)))))

(define-syntax assert
  (syntax-rules ()
    ((_ test message ...) (unless test (error "assertion failed:" 'test)))))

(define-syntax define-integrable (syntax-rules () ((_ . rest) (define . rest))))
(define-syntax declare (syntax-rules () ((_ . ignored) (begin))))

(define-syntax cond-expand
  (syntax-rules (and or not else library espalier r7rs scheme)
    ((_) (begin))
    ((_ (else body ...)) (begin body ...))
    ((_ (espalier body ...) more ...) (begin body ...))
    ((_ (r7rs body ...) more ...) (begin body ...))
    ((_ ((library (scheme . name)) body ...) more ...) (begin body ...))
    ((_ ((and) body ...) more ...) (begin body ...))
    ((_ ((and first rest ...) body ...) more ...)
     (cond-expand (first (cond-expand ((and rest ...) body ...) more ...)) more ...))
    ((_ ((or first rest ...) body ...) more ...)
     (cond-expand (first body ...) ((or rest ...) body ...) more ...))
    ((_ ((not feature) body ...) more ...)
     (cond-expand (feature (cond-expand more ...)) (else body ...)))
    ((_ (feature body ...) more ...) (cond-expand more ...))))

(define-syntax with-unrolling
  (syntax-rules () ((_ body ...) (%with-unrolling #t (lambda () body ...)))))
(define-syntax without-unrolling
  (syntax-rules () ((_ body ...) (%with-unrolling #f (lambda () body ...)))))

(define-syntax %define-aliases
  (syntax-rules () ((_ (original alias ...) ...) (begin (begin (define alias original) ...) ...))))

(define-syntax %define-unsupported-syntax
  (syntax-rules ()
    ((_ name ...)
     (begin (define-syntax name
              (syntax-rules () ((_ . rest) (syntax-error name "is not supported"))))
            ...))))

(%define-unsupported-syntax define-macro define-structure syntax-case include-ci
                            the-environment)

(define (%getter type index name) (lambda (x) (%record-field type x index name)))
(define (%setter type index name)
  (lambda (x value) (%record-field type x index name value)))
