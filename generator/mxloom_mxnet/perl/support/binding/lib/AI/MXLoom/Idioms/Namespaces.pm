package AI::MXLoom::Idioms::Namespaces;

use v5.26;
use warnings;

use Symbol qw(qualify_to_ref);

use AI::MXLoom::Error;
use AI::MXLoom::Idioms::Lists;
use AI::MXLoom::Internal::Call;
use AI::MXLoom::Internal::Spec;

my $ROOT = 'AI::MXLoom';

sub _define {
    my ( $name, $code ) = @_;
    *{ qualify_to_ref("${ROOT}::$name") } = $code;
    return;
}

sub _loaded {
    my ($name) = @_;
    require( "${ROOT}::$name.pm" =~ s{::}{/}gr );
    return "${ROOT}::$name";
}

my %LOADED_ON_USE = ( rnn => 'RNN', viz => 'Visualization', visualization => 'Visualization', runtime => 'RunTime', engine => 'Engine' );
for my $name ( keys %LOADED_ON_USE ) {
    _define( $name => sub { _loaded( $LOADED_ON_USE{$name} ) } );
}

_define( zip    => \&AI::MXLoom::Idioms::Lists::zip );
_define( opt    => sub { $ROOT->optimizer } );
_define( Prefix => sub { shift; $ROOT->name->Prefix(@_) } );
_define( 'Namespace::Module::new'  => sub { shift; AI::MXLoom::Module->new(@_) } );
_define( 'Namespace::Nd::CachedOp' => sub { shift; _loaded('CachedOp')->new(@_) } );

for my $topic (qw(contrib linalg)) {
    _define( $topic => sub { "${ROOT}::Idioms::Namespaces::$topic" } );
    _define( "Idioms::Namespaces::${topic}::$_" => sub { $ROOT->nd->$topic } )  for qw(nd ndarray);
    _define( "Idioms::Namespaces::${topic}::$_" => sub { $ROOT->sym->$topic } ) for qw(sym symbol);
}

# Classes whose class methods are the functions of a namespace.
my %FUNCTIONS = (
    Context     => [ context     => qw(cpu gpu num_gpus) ],
    Initializer => [ initializer => qw(create) ],
    KVStore     => [ kvstore     => qw(create) ],
    Optimizer   => [ optimizer   => qw(create get_updater) ],
);
for my $class ( keys %FUNCTIONS ) {
    my ( $namespace, @names ) = @{ $FUNCTIONS{$class} };
    for my $name (@names) {
        _define( "${class}::$name" => sub { shift; $ROOT->$namespace->$name(@_) } );
    }
}

my %NAMESPACE_OF = (
    Callback          => 'Callback',
    IO                => 'Io',
    Image             => 'Image',
    Metric            => 'Metric',
    Random            => 'Random',
    'NDArray::Base'   => 'Nd',
    'NDArray::Sparse' => 'Nd::Sparse',
    'Symbol::Base'    => 'Sym',
);
_define( "${_}::ISA" => ["${ROOT}::Namespace::$NAMESPACE_OF{$_}"] ) for keys %NAMESPACE_OF;

my %CLASS_OF = (
    IndexedRecordIO                     => 'MXIndexedRecordIO',
    RecordIO                            => 'MXRecordIO',
    'Gluon::Constant'                   => 'Gluon::ConstantParameter',
    'Gluon::Data::Loader::DataLoader'   => 'Gluon::Data::DataLoader',
    'Gluon::Data::Set'                  => 'Gluon::Data::Dataset',
    'Gluon::RNN::HybridRecurrentCell'   => 'Gluon::RNN::RecurrentCell',
    'Module::Base'                      => 'BaseModule',
    'Module::Bucketing'                 => 'BucketingModule',
    'NDArray::CSR'                      => 'CSRNDArray',
    'NDArray::RowSparse'                => 'RowSparseNDArray',
    map { /::(Gluon)::Loss::(\w+Loss)\z/ ? ( "$1::$2" => "$1::Loss::$2" ) : () } keys %AI::MXLoom::Internal::Spec::CLASSES,
);
_define( "${_}::" => *{ qualify_to_ref("${ROOT}::$CLASS_OF{$_}::") } ) for sort keys %CLASS_OF;

# `use AI::MXNet` loads these, so programs call them without a `use` of their own. Here the first call does.
my %FILE_OF = (
    PDL => "${ROOT}::Idioms::PDL",
    map { $_ => $_ } 'Hash::Ordered', 'Storable', "${ROOT}::DataParallelExecutorGroup",
);
for my $package ( keys %FILE_OF ) {
    my $glob = qualify_to_ref( 'AUTOLOAD', $package );
    next if *{$glob}{CODE};
    *{$glob} = sub {
        my $name = our $AUTOLOAD =~ s/.*:://r;
        return if $name eq 'DESTROY';
        require( "$FILE_OF{$package}.pm" =~ s{::}{/}gr );
        goto &{ $package->can($name) // AI::MXLoom::Error->throw( type => qq{Can't locate "$name" in package "$package"} ) };
    };
}

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Namespaces - AI::MXNet's names for classes and namespaces

=head1 DESCRIPTION

C<mx> also has C<rnn> (L<AI::MXLoom::RNN>), C<viz> (L<AI::MXLoom::Visualization>), C<runtime>
(L<AI::MXLoom::RunTime>), C<engine> (L<AI::MXLoom::Engine>), C<opt>, C<contrib>, C<linalg> and C<Prefix>.
C<< mx->mod->new >> makes a module.

Packages such as C<AI::MXLoom::NDArray::CSR>, C<AI::MXLoom::Module::Bucketing> and C<AI::MXLoom::Gluon::L2Loss> are
other names of the same classes. C<< AI::MXLoom::Context->cpu >>, C<< AI::MXLoom::Optimizer->create >> and the like call
the namespace's function.

PDL, Hash::Ordered and Storable are loaded by the first call of one of their methods or functions.

=cut
