use v5.26;
use warnings;
use Test::More;

use AI::MXLoom qw(mx);

sub device { return mx->nd->ones(1)->context->device_id }

subtest context => sub {
    {
        local $AI::MXLoom::Context = mx->cpu(1);
        is device(), 1;
        is( mx->autograd->record( \&device ), 1, 'it holds within another scope' );
        is( mx->cpu(2)->as_default( \&device ), 2, 'an inner scope wins' );
        is( mx->cpu(2)->as_default( sub { local $mx::Context = mx->cpu(1); device() } ), 1, 'and an inner variable' );
        mx->autograd->record( sub { local $mx::Context = mx->cpu(3); ok mx->autograd->is_recording; is device(), 3 } );
        gluon_transform_sees(1);
        AI::MXLoom::Context->set_current( mx->cpu(4) );
        is( AI::MXLoom::Context->current_ctx->device_id, 4 );
    }
    is device(), 0;
    local $mx::Context = 'cpu';
    like eval { device() } // "$@", qr/\$AI::MXLoom::Context cannot hold 'cpu'/;
};

sub gluon_transform_sees {
    my ($expected) = @_;
    return is( mx->gluon->data->SimpleDataset( [0] )->transform( sub { device() } )->at(0), $expected, 'in a callback' );
}

subtest attributes => sub {
    {
        local $mx::AttrScope = mx->AttrScope( ctx_group => 'stage1' );
        is( mx->sym->var('a')->attr('ctx_group'), 'stage1' );
    }
    is( mx->sym->var('a')->attr('ctx_group'), undef );
    like eval { mx->AttrScope( a => 'b' ); 1 } // "$@", qr/needs a code reference/, 'one that is dropped is an error';
};

subtest 'a variable is applied once' => sub {
    my $name = sub { mx->sym->var('a')->relu( name => 'b' )->name };
    local $mx::NameManager = mx->name->Prefix('own_');
    is_deeply [ $name->(), mx->autograd->record($name), mx->gluon->data->SimpleDataset( [0] )->transform($name)->at(0) ], [ ('own_b') x 3 ];
    is mx->autograd->record( sub { $mx::NameManager = mx->name->Prefix('new_'); $name->() } ) =~ s/own_//r, 'new_b', 'until it changes';
    local $mx::Context = mx->cpu(1);
    is mx->cpu(2)->as_default( sub { mx->gluon->data->SimpleDataset( [0] )->transform( sub { device() } )->at(0) } ), 2, 'a callback is in the inner scope';
    like eval { my $scope = mx->name->Prefix( [] ); 1 } // "$@", qr/prefix/, 'a bad value fails where it is made';
    local $mx::AttrScope = mx->cpu;
    like eval { device() } // "$@", qr/AttrScope cannot hold 'AI::MXLoom::Context'/;
};

subtest names => sub {
    my $relu = sub { mx->sym->relu( mx->sym->var('a') )->name };
    local $mx::NameManager = mx->name->NameManager;
    is $relu->(), 'relu0';
    local $mx::Context = mx->cpu(1);
    is $relu->(), 'relu1';
    local $mx::NameManager = mx->name->Prefix('own_');
    like $relu->(), qr/\Aown_relu/;
};

done_testing;
