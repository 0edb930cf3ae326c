# How a list of arguments is read as positions, and then pairs of name and value.
use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib";
use Test::More;

use AI::MXLoom qw(mx);
use Helpers;

my ( $nd, $one, $x ) = ( mx->nd, mx->nd->ones(1), mx->sym->var('x') );

sub reads {
    my ( $key, $code, $expected, $name ) = @_;
    my $found = eval { arrived( $key, $code ) } // return fail "$name: $@";
    return is_deeply { %{$found}{ keys %{$expected} } }, $expected, $name;
}

reads 'sym.var', sub { mx->sym->var( 'shape', shape => 2 ) },    { name => '"shape"', shape => '[2]' }, 'an odd word is a value';
reads 'sym.var', sub { mx->sym->var( dtype => 'int8', name => 'a' ) }, { name => '"a"', dtype => '"int8"' }, 'a name where a string could stand';
reads 'sym.var', sub { mx->sym->var( 'attr', { a => 'b' } ) },   { name => '"attr"', attr => '{"a": "b"}' }, 'unless a required argument would be missing';
reads 'sym.var', sub { mx->sym->var( 'x', { a => 'b' } ) },      { name => '"x"', attr => '{"a": "b"}' }, 'a hash that fits its position is a value';
reads 'sym.var', sub { mx->sym->var( q{}, {} ) },                { name => '""', attr => '{}' }, 'an empty word is a value';
reads 'sym.var', sub { mx->sym->var( 'x', undef, 3 ) },          { attr => 'null', shape => '[3]' }, 'undef holds a place';
reads 'sym.var', sub { mx->sym->var( { name => 'x', shape => 3 } ) }, { name => '"x"', shape => '[3]' }, 'a hash that does not fit is the options';
reads 'Block.new', sub { mx->gluon->Block( prefix => 'a_' ) },   { prefix => '"a_"' }, 'the name of its own position';
reads 'Block.new', sub { mx->gluon->Block( 'prefix', undef ) },  { prefix => 'null' }, 'also before undef';
reads 'Block.new', sub { mx->gluon->Block( 'a_', undef ) },      { prefix => '"a_"' }, 'another word is a value';
reads 'Block.register_child', sub { mx->gluon->Block->register_child( block => mx->gluon->Block ) }, { name => 'null' }, 'a word where an object must stand';
reads 'DataDesc.new', sub { mx->io->DataDesc( 'dtype', [1] ) },  { name => '"dtype"', shape => '[1]' }, 'a value that is spelled like an optional parameter';
reads 'DataDesc.new', sub { mx->io->DataDesc( 'a', [1], 'int8', 'name' ) }, { layout => '"name"' }, 'or like an earlier one';
reads 'NDArrayIter.new', sub { mx->io->NDArrayIter( $one, undef, 1, 0, 'pad', 'data', 'label' ) }, { data_name => '"data"', label_name => '"label"' }, 'two such values';
reads 'NDArrayIter.new', sub { mx->io->NDArrayIter( $one, undef, 1, 0, 'pad', label_name => 'a' ) }, { data_name => '"data"', label_name => '"a"' }, 'a later name';
reads 'NDArrayIter.new', sub { mx->io->NDArrayIter( $one, undef, 1, 0, 'pad', data_name => 'a' ) }, { data_name => '"a"' }, 'the next name';
reads 'recordio.pack', sub { mx->recordio->pack( s => 'a', header => [ 0, 1, 2, 3 ] ) }, { s => '{"array": [97]}' }, 'a word is no record';
reads 'MXRecordIO.new', sub { mx->recordio->MXRecordIO( 'flag', 'w' ) }, { uri => '"flag"', flag => '"w"' }, 'but it may be a path';
reads 'nd.save', sub { $nd->save( 'fname', { a => $one } ) }, { fname => '"fname"', data => '{"a": {"object": null}}' }, 'before a hash of arrays';
reads 'KVStore.set_updater', sub { mx->kv->create->set_updater( { updater => sub { } } ) }, { updater => '{"function": null}' }, 'a hash is no callback';
reads 'EvalMetric.new', sub { mx->metric->EvalMetric( unit => 'm', name => 'a' ) }, { name => '"a"', settings => '{"unit": "m"}' }, 'a further pair before the name';
reads 'EvalMetric.new', sub { mx->metric->EvalMetric( 'a', settings => { b => 1 }, c => 2 ) }, { settings => '{"b": 1, "c": 2}' }, 'further pairs in a hash';
reads 'EvalMetric.new', sub { mx->metric->EvalMetric( 'a', settings => 1 ) }, { settings => '{"settings": 1}' }, 'one that is named like that hash';
reads 'EvalMetric.new', sub { mx->metric->EvalMetric( 'a', kwargs => { b => 1 }, c => {} ) }, { settings => '{"b": 1, "c": {}}' }, 'or in kwargs';
reads 'EvalMetric.new', sub { mx->metric->EvalMetric( 'a', kwargs => 1, __b__ => 2 ) }, { settings => '{"__b__": 2, "kwargs": 1}' }, 'which is otherwise a pair too';
reads 'Symbol.eval', sub { $x->eval( mx->cpu, 0 => $one ) },     { inputs => '{"0": {"object": null}}' }, 'a number names a further pair';
reads 'Symbol.eval', sub { $x->eval( args => $one ) },           { inputs => '{"args": {"object": null}}' }, 'an input named args';
reads 'Symbol.eval', sub { $x->eval( ctx => mx->cpu, args => { a => $one } ) }, { inputs => '{"a": {"object": null}}' }, 'inputs as args';
reads 'Symbol.eval', sub { $x->eval( inputs => { a => $one } ) }, { inputs => '{"a": {"object": null}}' }, 'or as inputs';
reads 'Symbol.infer_shape', sub { $x->infer_shape( 2, 3 ) },     { in_order => '[[2], [3]]' }, 'numbers where values may follow';
reads 'Symbol.infer_shape', sub { $x->infer_shape( [ 2, 3 ] ) }, { in_order => '[[2, 3]]' }, 'a list that fits is one item';
reads 'Symbol.infer_shape', sub { $x->infer_shape( [] ) },       { in_order => '[[]]' }, 'and so is an empty one';
reads 'Symbol.infer_shape', sub { $x->infer_shape( [ [2], [3] ] ) }, { in_order => '[[2], [3]]' }, 'any other is all the items';
reads 'Symbol.infer_shape', sub { $x->infer_shape( undef, [3] ) }, { in_order => '[null, [3]]' }, 'undef among them';
reads 'Symbol.infer_shape', sub { $x->infer_shape( in_order => [ [2] ] ) }, { in_order => '[[2]]', shapes => '{}' }, 'they can be named';
reads 'Symbol.infer_shape', sub { $x->infer_shape( [2], in_order2 => 3 ) }, { in_order => '[[2]]', shapes => '{"in_order2": [3]}' }, 'and pairs may follow';
reads 'Symbol.infer_type', sub { $x->infer_type( 'int8', 'int32' ) }, { in_order => '["int8", "int32"]' }, 'words of an enum are values';
reads 'Symbol.infer_type', sub { $x->infer_type( x => 'int32' ) }, { dtypes => '{"x": "int32"}' }, 'and other words are names';
reads 'HybridBlock.infer_type', sub { mx->gluon->HybridBlock->infer_type( args => 1 ) }, { args => '["args", 1]' }, 'where any values fit, none is a name';
reads 'nd.Concat', sub { $nd->Concat( [ $one, $one ], dim => 0 ) }, { data => '[{"object": null}, {"object": null}]', dim => 0 }, 'arrays in a list';
reads 'nd.Concat', sub { $nd->Concat( $one, { dim => 0 } ) },    { data => '[{"object": null}]', dim => 0 }, 'options after them';
reads 'NDArray.reshape', sub { $one->reshape( 1, 1, reverse => 1 ) }, { shape => '[1, 1]', reverse => 'true' }, 'lengths';
reads 'NDArray.reshape', sub { $one->reshape( [1], 1 ) },        { shape => '[1]', reverse => 'true' }, 'a shape and a flag';
reads 'Executor.reshape', sub { $x->bind( mx->cpu, [$one] )->reshape( { partial_shaping => 1, x => 2 } ) }, { partial_shaping => 'true', shapes => '{"x": [2]}' }, 'a lone hash is the options';
reads 'Executor.reshape', sub { $x->bind( mx->cpu, [$one] )->reshape( x => 2 ) }, { shapes => '{"x": [2]}' }, 'shapes as pairs';
reads 'nd.sparse.csr_matrix', sub { $nd->sparse->csr_matrix( { arg1 => 1 } ) }, { arg1 => '{"arg1": 1}' }, 'any hash fits where any value does';

like error_of { $nd->zeros( 1, ctx => mx->cpu, $_, 1 ) }, qr/expected the name of an argument/, 'a value in place of a name' for undef, [];
like error_of { $nd->zeros( 1, b => 1, a => 1, kwargs => {} ) }, qr/no argument 'a'/, 'the first of several unknown names';
like error_of { $nd->zeros( 1, kwargs => { dtype => 'int8' } ) }, qr/no argument 'kwargs'/, 'kwargs, where no further pairs are taken';
like error_of { $nd->waitall( a => 1 ) },  qr/it takes none/,                'a function without parameters';
like error_of { mx->cpu( 1, 2, 3 ) },      qr/it takes 1 by position/,       'too many values';
like error_of { mx->cpu( 1, 2, 3, 4 ) },   qr/it takes 1 by position/,       'a number is no name';
like error_of { $nd->Concat( [$one], $one ) }, qr/argument 'data'/,          'a list beside an item';
like error_of { $one->reshape( reverse => 1 ) }, qr/argument 'shape'/,       'no lengths';
like error_of { $one->relu( lr_mult => 1 ) }, qr/no argument 'lr_mult'/,     'only a node has attributes';
like error_of { $x->relu( colour => 1 ) }, qr/no argument 'colour'/,         'and not just any';
like error_of { mx->autograd->record(1) }, qr/needs a code reference/,       'a scope without code';
like error_of { my $scope = mx->autograd->record }, qr/needs a code reference/, 'also when its result is used';
is mx->autograd->record( @{$_} ), 0, 'the code comes first or last'
  for [ sub { mx->autograd->is_training }, train_mode => 0 ], [ train_mode => 0, sub { mx->autograd->is_training } ];
is_deeply [ $nd->waitall ], [], 'a function without a result gives an empty list';

# A dry run does not look at the receiver, so any object serves.
my %TEXT_OF = ( int => [ '2e0', '2' ], float => [ '0.5', '0.5' ], bool => [ '2', 'true' ], string => [ 2, '"2"' ], map => [ {}, '{}' ], list => [ [], '[]' ] );
my ( $signatures, $types, @wrong ) = ( \%AI::MXLoom::Internal::Signatures::BY_KEY, \%AI::MXLoom::Internal::Spec::TYPES );
my @settable = grep { $TEXT_OF{ $signatures->{$_}[1] =~ s/[?<].*//r } } map { /(.+)=\z/ } sort keys %{$signatures};
for my $key (@settable) {
    my ( $class, $name ) = split /[.]/, $key;
    my $accessor = $types->{$class}{package}->can($name) or next;
    my ( $given, $expected ) = @{ $TEXT_OF{ $signatures->{$key}[1] =~ s/[?<].*//r } };
    push @wrong, $key if ( eval { arrived( "$key=", sub { $one->$accessor($given) } )->{value} } // q{} ) ne $expected;
}
cmp_ok scalar @settable, '>', 90, 'many properties are plain values or collections';
is_deeply \@wrong, [], 'and each converts between text and numbers as it is set';
$one->attach_grad;
$one->_fresh_grad('2');
is $one->_fresh_grad, 1, 'as does the mark of a fresh gradient';
is mx->optimizer->SGD->momentum(0.5), 0.5, 'a setter gives its value';

done_testing;
