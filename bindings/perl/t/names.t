# Other names of the library's functions and classes, and what an object shows of itself.
use v5.26;
use warnings;

use FindBin;
use lib "$FindBin::Bin/lib";
use Scalar::Util qw(refaddr);
use Test::More;

use AI::MXLoom qw(mx);
use Helpers;

my ( $nd, $one, $x ) = ( mx->nd, mx->nd->ones(1), mx->sym->var('x') );

for my $topic (qw(contrib linalg)) {
    is_deeply [ map { mx->$topic->$_ } qw(nd ndarray sym symbol) ], [ map { mx->$_->$topic } qw(nd nd sym sym) ], "mx->$topic";
}
is_deeply [ mx->visualization, mx->opt, AI::MXLoom::zip( [1], [2] ) ], [ mx->viz, mx->optimizer, [ 1, 2 ] ], 'short names';
is mx->Prefix( 'a_', sub { $x->relu( name => 'b' )->name } ), 'a_b', 'a prefix';
is_deeply [ map { ref } AI::MXLoom::Initializer->create('ones'), AI::MXLoom::KVStore->create, AI::MXLoom::Optimizer->create('adam'), AI::MXLoom::Metric->create('mse'), AI::MXLoom::IO->DataDesc( a => [1] ) ],
  [ map { "AI::MXLoom::$_" } qw(One KVStore Adam MSE DataDesc) ], 'class methods';
is_deeply [ map { "$_" } AI::MXLoom::Context->new, AI::MXLoom::Context->current_context ], [ ('cpu(0)') x 2 ], 'the default context';
is ref AI::MXLoom::Gluon::Constant->new( 'a', [1] ), 'AI::MXLoom::Gluon::ConstantParameter', 'another name of a class';
is( AI::MXLoom::Symbol->relu($x)->list_arguments->[0], 'x', 'a method of symbols as a class method' );
is_deeply Storable::thaw( Storable::freeze( [1] ) ), [1], 'Storable is loaded on use';
like error_of { Storable->nothing },            qr/"nothing" in package "Storable"/,          'and still lacks other functions';
like error_of { AI::MXLoom::NDArray->nothing }, qr/"nothing" via package "AI::MXLoom::NDArray"/, 'as a class does';
like error_of { $x->nothing },                  qr/"nothing" via package "AI::MXLoom::Symbol"/,  'and a symbol';
is_deeply [ map { $_->eval( x => $one )->[0]->aslist } mx->sym->_plus_scalar( $x, scalar => 2 ), mx->sym->_plus_scalar( { data => $x, scalar => 2 } ), $x->_minus( $x * 3 ) ], [ [3], [3], [-2] ], 'operators by name';

package Importer {
    sub nn { return 'own' }
    AI::MXLoom::Gluon::NN->import;
    AI::MXLoom::Gluon::Loss->import('loss');
    AI::MXLoom::Gluon::RNN->import('rnn');
    AI::MXLoom::Gluon::Utils->import('utils');
    AI::MXLoom::Gluon::Data->import;
    AI::MXLoom::AutoGrad->import('autograd');
}
is_deeply [ map { Importer->can($_)->() } qw(nn loss rnn utils autograd) ], [ 'own', ( map { mx->gluon->$_ } qw(loss rnn utils) ), mx->autograd ], 'an import replaces nothing';
like error_of { AI::MXLoom->import('nd') }, qr/exports 'mx', not 'nd'/, 'and has one name';
@gluon::ISA = ('Own');
AI::MXLoom::Gluon->import;
is_deeply \@gluon::ISA, ['Own'], 'a class of that name keeps its parents';

my $error = error_of { $one->reshape( [2] ) };
is_deeply [ $error->file, 0 + $error, $error->kind ], [ __FILE__, refaddr $error, 'value' ], 'the parts of an error';
my $disposed = mx->kv->create;
$disposed->dispose for 1, 2;
is_deeply [ "$disposed", 0 + $disposed, kind_of { $disposed->rank } ], [ overload::StrVal($disposed), refaddr $disposed, 'runtime' ], 'a disposed object';
is kind_of { AI::MXLoom::Object->new }, 'type', 'the base of all classes cannot be constructed';
is kind_of { AI::MXLoom::NDArray::shape($_) }, 'type', 'a method needs an object' for undef, [], bless [], 'Other';

my ( @lines, @warnings );
mx->set_logger( sub { push @lines, @_ } );
AI::MXLoom::Logging->info('shown');
{
    local $AI::MXLoom::Logging::silent = 1;
    AI::MXLoom::Logging->info('hidden');
    @warnings = warnings_of { mx->mod->Module( $x, data_names => ['x'] ) };
}
mx->set_logger(undef);
is_deeply \@lines, ['shown'], 'a logger gets the lines, unless they are silenced';
like "@warnings", qr/softmax_label.* at \Q${\ __FILE__ }\E line/s, 'which leaves warnings';

done_testing;
