package AI::MXLoom::Idioms::Variables;

use v5.26;
use warnings;

use Hash::Util::FieldHash ();
use Scalar::Util          qw(blessed refaddr);

use AI::MXLoom::Error;

*mx::NameManager = *AI::MXLoom::NameManager;
*mx::AttrScope = *AI::MXLoom::AttrScope;
*mx::Context = *AI::MXLoom::Context;

# Counters come first, so that they go on counting while the others change.
my @NAMES = qw(NameManager AttrScope Context);

# What the current scope was made from. `local` makes a new scalar, so that is noted beside its value.
our @APPLIED;

# For each value, the scope that it was last applied to, and the result.
Hash::Util::FieldHash::fieldhash my %derived;

sub CLONE { undef ${ $_->[0] } for snapshot(); @APPLIED = (); return }

sub snapshot {
    return map { [ $_, ${$_} ] } \$AI::MXLoom::NameManager, \$AI::MXLoom::AttrScope, \$AI::MXLoom::Context;
}

sub applied_to {
    my ($scope) = @_;
    my @current = snapshot();
    for my $position ( keys @current ) {
        my ( $variable, $value ) = @{ $current[$position] };
        next if !defined $value;
        my $class = $NAMES[$position] eq 'Context' ? 'AI::MXLoom::Context' : __PACKAGE__;
        if ( !blessed $value || !$value->isa($class) ) {

            # Printing an object is itself a call, which would come here again.
            my $shown = ref $value || $value;
            AI::MXLoom::Error->throw( type => "\$AI::MXLoom::$NAMES[$position] cannot hold '$shown'" );
        }
        my $applied = $APPLIED[$position];
        next if $applied && $applied->[0] == $variable && ( refaddr( $applied->[1] ) // 0 ) == refaddr $value;
        my $known = $derived{$value};
        if ( !$known || ( refaddr( $known->[0] ) // 0 ) != ( refaddr($scope) // 0 ) ) {
            $known = $derived{$value} = [ $scope, _enter( $value, $scope ) ];
        }
        $scope = $known->[1];
    }
    return $scope;
}

sub _enter {
    my ( $value, $scope ) = @_;
    local @APPLIED = snapshot();
    local $AI::MXLoom::Internal::Call::SCOPE = $scope;
    my $inner = sub { $AI::MXLoom::Internal::Call::SCOPE };
    return $value->isa(__PACKAGE__) ? $value->{run}->($inner) : $value->as_default($inner);
}

# What a scope of names or attributes returns when it is given no code. `$run` takes that code later.
sub setting {
    my ($run) = @_;
    $run->( sub { } );    # So that a bad argument fails where it was given.
    return bless { run => $run }, __PACKAGE__;
}

1;

__END__

=head1 NAME

AI::MXLoom::Idioms::Variables - the default context, attributes and names as package variables

=head1 DESCRIPTION

    local $AI::MXLoom::Context     = mx->cpu(1);
    local $AI::MXLoom::AttrScope   = mx->AttrScope( ctx_group => 'stage1' );
    local $AI::MXLoom::NameManager = mx->name->Prefix('encoder_');

Each is undefined until it is set, and is also known as C<$mx::Context> and so on. Of a variable and a scope
that takes code, the inner one holds.

=cut
